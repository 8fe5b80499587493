// What a server's room holds, as of its last tick. Calls that fill a list reuse its memory.
using System.Collections.Generic;

namespace Posewire
{
    public sealed unsafe partial class Server
    {
        public ServerInfo Info
        {
            get
            {
                Native.pw_server_info info;
                Check(Native.pw_server_get_info(Handle, &info, sizeof(Native.pw_server_info)));
                return new ServerInfo
                {
                    NextTick = info.NextTick, Time = info.Time, Address = strings.Get(info.Address),
                    Recording = info.Recording != 0
                };
            }
        }

        // Why what the last Apply did may not look as it was meant to; usually empty.
        public string Warning
        {
            get
            {
                byte* warning;
                Check(Native.pw_server_get_warning(Handle, &warning));
                return strings.Get(warning);
            }
        }

        public void GetEvents(List<RoomEvent> into)
        {
            int count;
            var items = (Native.pw_feed_event*)Fetch(
                (s, _, b, n, k) => Native.pw_server_get_events(s, (Native.pw_feed_event*)b, n, k),
                sizeof(Native.pw_feed_event), out count);
            Readouts.Events(items, count, strings, into);
        }

        public void GetReplies(List<Reply> into)
        {
            int count;
            var item = (Native.pw_reply*)Fetch(
                (s, _, b, n, k) => Native.pw_server_get_replies(s, (Native.pw_reply*)b, n, k),
                sizeof(Native.pw_reply), out count);
            for (into.Clear(); into.Count < count; ++item)
            {
                byte* warning;
                Check(Native.pw_server_get_reply_warning(Handle, into.Count, &warning));
                into.Add(Readouts.Reply(item, strings.Get(warning), strings));
            }
            // Afterwards, since they take the memory that the replies were in.
            for (int i = 0; i < into.Count; ++i)
            {
                if (Native.pw_server_get_reply_strikes(Handle, i, null, 0, &count) == Status.ShortBuffer || count > 0)
                    into[i] = WithStrikes(into[i], i);
            }
        }

        Reply WithStrikes(Reply reply, int index)
        {
            int count;
            var items = (Native.pw_strike*)Fetch(
                (h, _, b, n, k) => Native.pw_server_get_reply_strikes(h, index, (Native.pw_strike*)b, n, k),
                sizeof(Native.pw_strike), out count);
            reply.Strikes = Readouts.Strikes(items, count, strings);
            return reply;
        }

        public void GetCharacters(List<string> into)
        {
            int count;
            var item = (byte**)Fetch(
                (s, _, b, n, k) => Native.pw_server_get_characters(s, (byte**)b, n, k), sizeof(byte*), out count);
            for (into.Clear(); into.Count < count; ++item) into.Add(strings.Get(*item));
        }

        public void GetViewers(List<ViewerInfo> into)
        {
            int count;
            var item = (Native.pw_viewer*)Fetch(
                (s, _, b, n, k) => Native.pw_server_get_viewers(s, (Native.pw_viewer*)b, n, k),
                sizeof(Native.pw_viewer), out count);
            for (into.Clear(); into.Count < count; ++item)
            {
                into.Add(new ViewerInfo { Name = strings.Get(item->Name), Role = item->Role, RoundTrip = item->RoundTrip });
            }
        }

        public Vec3 GetRootMotion(string character)
        {
            Vec3 travel;
            Check(Native.pw_server_get_root_motion(Handle, scratch.Reset().Text(character), &travel));
            return travel;
        }

        // Apply this after the travel.
        public Quat GetRootTurn(string character)
        {
            Quat turn;
            Check(Native.pw_server_get_root_turn(Handle, scratch.Reset().Text(character), &turn));
            return turn;
        }

        // By default it is the truth at the last tick.
        public void GetSnapshot(string character, Snapshot into, double? time = null, string viewer = null,
            bool byDisplay = false, bool clipsOnly = false)
        {
            Native.pw_snapshot native;
            double given = time.GetValueOrDefault();
            Check(Native.pw_server_get_snapshot(
                Handle, scratch.Reset().Text(character), time.HasValue ? &given : null, scratch.Text(viewer),
                Command.Flag(byDisplay), Command.Flag(clipsOnly), &native, sizeof(Native.pw_snapshot)));
            Readouts.Snapshot(&native, strings, into);
        }

        public Reply Raycast(Raycast ray)
        {
            Native.pw_reply reply;
            Check(Native.pw_server_raycast(Handle, ray.Write(scratch.Reset()), &reply));
            return Readouts.Reply(&reply, "", strings);
        }

        public Strike[] Sweep(Sweep sweep)
        {
            for (int count = 16;;)
            {
                var command = sweep.Write(scratch.Reset());
                var items = (Native.pw_strike*)scratch.Take(count, sizeof(Native.pw_strike));
                Status status = Native.pw_server_sweep(Handle, command, items, count, &count);
                if (status == Status.ShortBuffer) continue;
                Check(status);
                return Readouts.Strikes(items, count, strings);
            }
        }

        void* Fetch(Scratch.Source source, int elementSize, out int count)
        {
            void* items;
            Check(scratch.Fill(Handle, default(Character), source, elementSize, out items, out count));
            return items;
        }
    }
}
