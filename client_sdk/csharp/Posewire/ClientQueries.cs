// What a client shows, as of its last update.
using System;
using System.Collections.Generic;

namespace Posewire
{
    public sealed unsafe partial class Client
    {
        public ClientInfo Info
        {
            get
            {
                Native.ClientInfo info;
                Check(Native.pw_client_get_info(Handle, &info, sizeof(Native.ClientInfo)));
                return new ClientInfo
                {
                    State = info.State, CloseCode = info.CloseCode, CloseReason = strings.Get(info.CloseReason),
                    Time = info.Time, NewestTick = info.NewestTick, TickRate = info.TickRate
                };
            }
        }

        public Stats Stats
        {
            get
            {
                Stats stats;
                Check(Native.pw_client_get_stats(Handle, &stats, sizeof(Stats)));
                return stats;
            }
        }

        public bool TryFind(string name, out Character character)
        {
            Character found;
            Status status = Native.pw_client_find_character(Handle, scratch.Reset().Text(name), &found);
            if (status != Status.NotFound) Check(status);
            character = found;
            return status == Status.Ok;
        }

        // False once the character has left this client's sight; the calls below would then throw.
        public bool TryGetState(Character character, out CharacterState state)
        {
            Native.CharacterInfo info;
            Status status = Native.pw_character_get_info(Handle, character, &info, sizeof(Native.CharacterInfo));
            state = default(CharacterState);
            if (status == Status.StaleHandle) return false;
            Check(status);
            state = new CharacterState
            {
                Name = strings.Get(info.Name), Rig = strings.Get(info.Rig), Time = info.Time, Root = info.Root,
                RootMotion = info.RootMotion, JointCount = info.JointCount, PropertyCount = info.PropertyCount,
                Owned = info.Owned != 0, Starved = info.Starved != 0
            };
            return true;
        }

        public void GetCharacters(List<Character> into)
        {
            int count;
            var items = (Character*)Fetch(
                (c, _, b, n, k) => Native.pw_client_get_characters(c, b, n, k), sizeof(Character), out count);
            into.Clear();
            for (int i = 0; i < count; ++i) into.Add(items[i]);
        }

        public void GetEvents(List<RoomEvent> into)
        {
            int count;
            var item = (Native.Event*)Fetch(
                (c, _, b, n, k) => Native.pw_client_get_events(c, b, n, k), sizeof(Native.Event), out count);
            for (into.Clear(); into.Count < count; ++item)
            {
                Native.EventDetail detail;
                Check(Native.pw_client_get_event_detail(Handle, into.Count, &detail, sizeof(Native.EventDetail)));
                into.Add(new RoomEvent
                {
                    Kind = item->Kind, Time = item->Time, Character = strings.Get(item->Character),
                    Track = strings.Get(item->Track), Name = strings.Get(item->Name), Value = strings.Get(item->Value),
                    Weight = detail.Weight, Stopping = detail.Stopping != 0
                });
            }
        }

        public void GetReplies(List<Reply> into)
        {
            int count;
            var item = (Native.Reply*)Fetch(
                (c, _, b, n, k) => Native.pw_client_get_replies(c, b, n, k), sizeof(Native.Reply), out count);
            for (into.Clear(); into.Count < count; ++item)
            {
                into.Add(new Reply
                {
                    Command = item->Command, Tick = item->Tick, Status = item->Status, Hit = item->Hit != 0,
                    Reason = strings.Get(item->Reason), HitCharacter = strings.Get(item->HitCharacter),
                    HitJoint = strings.Get(item->HitJoint), HitDistance = item->HitDistance
                });
            }
        }

        public void GetJoints(Character character, List<JointInfo> into)
        {
            int count;
            var item = (Native.Joint*)Fetch(
                (c, h, b, n, k) => Native.pw_character_get_joints(c, h, b, n, k),
                sizeof(Native.Joint), out count, character);
            for (into.Clear(); into.Count < count; ++item)
            {
                into.Add(new JointInfo
                {
                    Name = strings.Get(item->Name), Parent = item->Parent, Rest = item->Rest, C0 = item->C0,
                    C1 = item->C1, HasBox = item->HasBox != 0, BoxSize = item->BoxSize, BoxOffset = item->BoxOffset,
                    BoxRed = item->BoxRed, BoxGreen = item->BoxGreen, BoxBlue = item->BoxBlue, BoxAlpha = item->BoxAlpha
                });
            }
        }

        public void GetLocalPose(Character character, List<LocalTransform> into)
        {
            int count;
            var items = (LocalTransform*)Fetch(
                (c, h, b, n, k) => Native.pw_character_get_local_pose(c, h, b, n, k),
                sizeof(LocalTransform), out count, character);
            into.Clear();
            for (int i = 0; i < count; ++i) into.Add(items[i]);
        }

        public void GetWorldPose(Character character, List<WorldTransform> into)
        {
            int count;
            var items = (WorldTransform*)Fetch(
                (c, h, b, n, k) => Native.pw_character_get_world_pose(c, h, b, n, k),
                sizeof(WorldTransform), out count, character);
            into.Clear();
            for (int i = 0; i < count; ++i) into.Add(items[i]);
        }

        public void GetProperties(Character character, List<PropertyValue> into)
        {
            int count;
            var item = (Native.Property*)Fetch(
                (c, h, b, n, k) => Native.pw_character_get_properties(c, h, b, n, k),
                sizeof(Native.Property), out count, character);
            for (into.Clear(); into.Count < count; ++item)
            {
                into.Add(new PropertyValue
                {
                    Target = strings.Get(item->Target), Name = strings.Get(item->Name), Value = item->Value
                });
            }
        }

        public void GetTracks(Character character, List<TrackState> into)
        {
            int count;
            var item = (Native.Track*)Fetch(
                (c, h, b, n, k) => Native.pw_character_get_tracks(c, h, b, n, k),
                sizeof(Native.Track), out count, character);
            for (into.Clear(); into.Count < count; ++item)
            {
                into.Add(new TrackState
                {
                    Track = strings.Get(item->Name), Clip = strings.Get(item->Clip), Time = item->Time,
                    Duration = item->Duration, Speed = item->Speed, Weight = item->Weight, Priority = item->Priority,
                    Looped = item->Looped != 0, Additive = item->Additive != 0, Playing = item->Playing != 0
                });
            }
        }

        // The state that the machine on a track is in, or null if no machine has that track.
        public string GetMachineState(Character character, string track)
        {
            byte* state;
            Status status = Native.pw_character_get_state(Handle, character, scratch.Reset().Text(track), &state);
            if (status == Status.NotFound) return null;
            Check(status);
            return strings.Get(state);
        }

        public float GetParameter(Character character, string name)
        {
            float value;
            Check(Native.pw_character_get_parameter(Handle, character, scratch.Reset().Text(name), &value));
            return value;
        }

        public float GetTimeScale(Character character)
        {
            float scale;
            Check(Native.pw_character_get_time_scale(Handle, character, &scale));
            return scale;
        }

        // Callers pass lambdas, which the compiler makes once; a method group would be made each time.
        delegate Status Source(IntPtr client, Character character, void* buffer, int capacity, int* count);

        void* Fetch(Source source, int elementSize, out int count, Character character = default(Character))
        {
            IntPtr handle = Handle;
            int needed = 128;
            void* buffer;
            Status status;
            do
            {
                buffer = scratch.Reset().Take(needed, elementSize);
                status = source(handle, character, buffer, needed, &needed);
            } while (status == Status.ShortBuffer);
            Check(status);
            count = needed;
            return buffer;
        }
    }
}
