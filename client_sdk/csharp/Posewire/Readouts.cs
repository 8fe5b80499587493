// What a client and a server both report, from C's structs.
using System.Collections.Generic;

namespace Posewire
{
    static unsafe class Readouts
    {
        public static TrackState Track(Native.pw_track* item, Strings strings) => new TrackState
        {
            Track = strings.Get(item->Track), Clip = strings.Get(item->Clip), Time = item->Time,
            Duration = item->Duration, Speed = item->Speed, Weight = item->Weight, Priority = item->Priority,
            Looped = item->Looped != 0, Additive = item->Additive != 0, Playing = item->Playing != 0
        };

        public static Reply Reply(Native.pw_reply* item, string warning, Strings strings) => new Reply
        {
            Command = item->Command, Tick = item->Tick, Status = item->Status, Hit = item->Hit != 0,
            Reason = strings.Get(item->Reason), HitCharacter = strings.Get(item->HitCharacter),
            HitJoint = strings.Get(item->HitJoint), HitDistance = item->HitDistance, Warning = warning
        };

        public static Strike[] Strikes(Native.pw_strike* item, int count, Strings strings)
        {
            var strikes = new Strike[count];
            for (int i = 0; i < count; ++i, ++item)
            {
                strikes[i] = new Strike
                {
                    Character = strings.Get(item->Character), Joint = strings.Get(item->Joint), Time = item->Time,
                    Position = item->Position
                };
            }
            return strikes;
        }

        public static void Properties(Native.pw_property* item, int count, Strings strings, List<PropertyValue> into)
        {
            for (into.Clear(); into.Count < count; ++item)
            {
                into.Add(new PropertyValue
                {
                    Target = strings.Get(item->Target), Name = strings.Get(item->Name), Value = item->Value
                });
            }
        }

        public static void Events(Native.pw_feed_event* item, int count, Strings strings, List<RoomEvent> into)
        {
            for (into.Clear(); into.Count < count; ++item)
            {
                into.Add(new RoomEvent
                {
                    Kind = item->Kind, Time = item->Time, Character = strings.Get(item->Character),
                    Track = strings.Get(item->Track), Name = strings.Get(item->Name), Value = strings.Get(item->Value),
                    Weight = item->Weight, Stopping = item->Stopping != 0, Travel = item->Travel, Turn = item->Turn
                });
            }
        }

        public static void Snapshot(Native.pw_snapshot* from, Strings strings, Snapshot into)
        {
            into.Time = from->Time;
            into.Root = from->Root;
            into.Joints.Clear();
            for (Native.pw_snapshot_joint* item = from->Joints; into.Joints.Count < from->JointCount; ++item)
            {
                into.Joints.Add(new SnapshotJoint
                {
                    Name = strings.Get(item->Name), Parent = item->Parent, Local = item->Local, World = item->World
                });
            }
            Properties(from->Properties, from->PropertyCount, strings, into.Properties);
            into.Tracks.Clear();
            into.TrackStates.Clear();
            for (int i = 0; i < from->TrackCount; ++i)
            {
                into.Tracks.Add(Track(from->Tracks + i, strings));
                into.TrackStates.Add(strings.Get(from->TrackStates[i]));
            }
        }
    }
}
