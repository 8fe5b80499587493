// Asking the room, and a controller's feed. All of these need a connection.
using System.Collections.Generic;

namespace Posewire
{
    public sealed unsafe partial class Client
    {
        // These give the id that the answer will carry.
        public ulong AskClips(string rig)
        {
            ulong query;
            Check(Native.pw_client_ask_clips(Handle, scratch.Reset().Text(rig), &query));
            return query;
        }

        // For a controller. By default it is the truth at the last tick.
        public ulong AskSnapshot(string character, double? time = null, string viewer = null,
            bool byDisplay = false, bool clipsOnly = false)
        {
            ulong query;
            double given = time.GetValueOrDefault();
            Check(Native.pw_client_ask_snapshot(
                Handle, scratch.Reset().Text(character), time.HasValue ? &given : null, scratch.Text(viewer),
                Command.Flag(byDisplay), Command.Flag(clipsOnly), &query));
            return query;
        }

        // Those that the last update received. Each is new memory, which the caller may keep.
        public void GetAnswers(List<Answer> into)
        {
            int count;
            var item = (Native.pw_answer*)Fetch(
                (c, _, b, n, k) => Native.pw_client_get_answers(c, (Native.pw_answer*)b, n, k),
                sizeof(Native.pw_answer), out count);
            for (into.Clear(); into.Count < count; ++item)
            {
                into.Add(new Answer
                {
                    Query = item->Query, Status = item->Status, Reason = strings.Get(item->Reason),
                    Clips = item->Status == Status.Ok && item->HasSnapshot == 0 ? ClipsOf(into.Count) : null,
                    Snapshot = item->HasSnapshot != 0 ? SnapshotOf(into.Count) : null
                });
            }
        }

        public void FollowFeed(bool follows = true) => Check(Native.pw_client_follow_feed(Handle, Command.Flag(follows)));

        public void GetFeed(List<RoomEvent> into)
        {
            int count;
            var items = (Native.pw_feed_event*)Fetch(
                (c, _, b, n, k) => Native.pw_client_get_feed(c, (Native.pw_feed_event*)b, n, k),
                sizeof(Native.pw_feed_event), out count);
            Readouts.Events(items, count, strings, into);
        }

        List<ClipListing> ClipsOf(int answer)
        {
            int count;
            Status measured = Native.pw_client_get_answer_clips(Handle, answer, null, 0, &count);
            if (measured != Status.ShortBuffer) Check(measured);
            var item = (Native.pw_clip_listing*)scratch.Take(count, sizeof(Native.pw_clip_listing));
            Check(Native.pw_client_get_answer_clips(Handle, answer, item, count, &count));
            var clips = new List<ClipListing>(count);
            for (; clips.Count < count; ++item)
            {
                clips.Add(new ClipListing { Name = strings.Get(item->Name), Duration = item->Duration, Looped = item->Looped != 0 });
            }
            return clips;
        }

        Snapshot SnapshotOf(int answer)
        {
            Native.pw_snapshot native;
            Check(Native.pw_client_get_answer_snapshot(Handle, answer, &native, sizeof(Native.pw_snapshot)));
            var snapshot = new Snapshot();
            Readouts.Snapshot(&native, strings, snapshot);
            return snapshot;
        }
    }
}
