// What a client shows, as of its last update.
using System.Collections.Generic;

namespace Posewire
{
    public sealed unsafe partial class Client
    {
        public ClientInfo Info
        {
            get
            {
                Native.pw_client_info info;
                Check(Native.pw_client_get_info(Handle, &info, sizeof(Native.pw_client_info)));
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
                Native.pw_stats stats;
                Check(Native.pw_client_get_stats(Handle, &stats, sizeof(Native.pw_stats)));
                return new Stats
                {
                    RoundTrip = stats.RoundTrip, Loss = stats.Loss, Delay = stats.Delay, Starved = stats.Starved,
                    BytesReceived = stats.BytesReceived, BytesSent = stats.BytesSent, PosesReceived = stats.PosesReceived,
                    PacketsRejected = stats.PacketsRejected, Connections = (uint)stats.Connections
                };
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
            Native.pw_character_info info;
            Status status = Native.pw_character_get_info(Handle, character, &info, sizeof(Native.pw_character_info));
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
                (c, _, b, n, k) => Native.pw_client_get_characters(c, (Character*)b, n, k), sizeof(Character), out count);
            into.Clear();
            for (int i = 0; i < count; ++i) into.Add(items[i]);
        }

        public void GetEvents(List<RoomEvent> into)
        {
            int count;
            var item = (Native.pw_event*)Fetch(
                (c, _, b, n, k) => Native.pw_client_get_events(c, (Native.pw_event*)b, n, k),
                sizeof(Native.pw_event), out count);
            for (into.Clear(); into.Count < count; ++item)
            {
                Native.pw_event_detail detail;
                Check(Native.pw_client_get_event_detail(Handle, into.Count, &detail, sizeof(Native.pw_event_detail)));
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
            var item = (Native.pw_reply*)Fetch(
                (c, _, b, n, k) => Native.pw_client_get_replies(c, (Native.pw_reply*)b, n, k),
                sizeof(Native.pw_reply), out count);
            for (into.Clear(); into.Count < count; ++item)
            {
                byte* warning;
                Check(Native.pw_client_get_reply_warning(Handle, into.Count, &warning));
                into.Add(Readouts.Reply(item, strings.Get(warning), strings));
            }
            // Afterwards, since they take the memory that the replies were in.
            for (int i = 0; i < into.Count; ++i)
            {
                if (Native.pw_client_get_reply_strikes(Handle, i, null, 0, &count) == Status.ShortBuffer || count > 0)
                    into[i] = WithStrikes(into[i], i);
            }
        }

        Reply WithStrikes(Reply reply, int index)
        {
            int count;
            var items = (Native.pw_strike*)Fetch(
                (h, _, b, n, k) => Native.pw_client_get_reply_strikes(h, index, (Native.pw_strike*)b, n, k),
                sizeof(Native.pw_strike), out count);
            reply.Strikes = Readouts.Strikes(items, count, strings);
            return reply;
        }

        public void GetJoints(Character character, List<JointInfo> into)
        {
            int count;
            var item = (Native.pw_joint*)Fetch(
                (c, h, b, n, k) => Native.pw_character_get_joints(c, h, (Native.pw_joint*)b, n, k),
                sizeof(Native.pw_joint), out count, character);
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

        // Its index in the joints and the poses, or -1.
        public int FindJoint(Character character, string name)
        {
            int index;
            Status status = Native.pw_character_find_joint(Handle, character, scratch.Reset().Text(name), &index);
            if (status == Status.NotFound) return -1;
            Check(status);
            return index;
        }

        public void GetLocalPose(Character character, List<LocalTransform> into)
        {
            int count;
            var items = (LocalTransform*)Fetch(
                (c, h, b, n, k) => Native.pw_character_get_local_pose(c, h, (LocalTransform*)b, n, k),
                sizeof(LocalTransform), out count, character);
            into.Clear();
            for (int i = 0; i < count; ++i) into.Add(items[i]);
        }

        public void GetWorldPose(Character character, List<WorldTransform> into)
        {
            int count;
            var items = (WorldTransform*)Fetch(
                (c, h, b, n, k) => Native.pw_character_get_world_pose(c, h, (WorldTransform*)b, n, k),
                sizeof(WorldTransform), out count, character);
            into.Clear();
            for (int i = 0; i < count; ++i) into.Add(items[i]);
        }

        public void GetProperties(Character character, List<PropertyValue> into)
        {
            int count;
            var item = (Native.pw_property*)Fetch(
                (c, h, b, n, k) => Native.pw_character_get_properties(c, h, (Native.pw_property*)b, n, k),
                sizeof(Native.pw_property), out count, character);
            Readouts.Properties(item, count, strings, into);
        }

        public void GetTracks(Character character, List<TrackState> into)
        {
            int count;
            var item = (Native.pw_track*)Fetch(
                (c, h, b, n, k) => Native.pw_character_get_tracks(c, h, (Native.pw_track*)b, n, k),
                sizeof(Native.pw_track), out count, character);
            for (into.Clear(); into.Count < count; ++item) into.Add(Readouts.Track(item, strings));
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

        // How tracks with RootTurn turned it in the last update, in its own space.
        public Quat GetRootTurn(Character character)
        {
            Quat turn;
            Check(Native.pw_character_get_root_turn(Handle, character, &turn));
            return turn;
        }

        public Attachment? GetAttachment(Character character)
        {
            Native.pw_attachment found;
            Check(Native.pw_character_get_attachment(Handle, character, &found, sizeof(Native.pw_attachment)));
            if (*found.Parent == 0) return null;
            return new Attachment { Parent = strings.Get(found.Parent), Joint = found.Joint, Offset = found.Offset };
        }

        void* Fetch(Scratch.Source source, int elementSize, out int count, Character character = default(Character))
        {
            void* items;
            Check(scratch.Fill(Handle, character, source, elementSize, out items, out count));
            return items;
        }
    }
}
