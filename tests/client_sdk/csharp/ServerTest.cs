// A game server in C# that owns a room, and what a controller can ask of one.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using Posewire;
using static Checks;

static class ServerTest
{
    static void RunsARoomAndRewindsIt()
    {
        using (var match = new Match(new RoomOptions { TickRate = 60, History = 2, MaxCharacters = 2 }))
        {
            Server server = match.Server;
            server.Apply(new Move { Character = "c", Position = new Position(3, 0, 0) });
            server.Apply(new Play { Character = "c", Clip = "hero/Walk" });
            var events = new List<RoomEvent>();
            server.Tick(0);
            server.GetEvents(events);
            Expect(events.Exists(e => e.Kind == EventKind.Played && e.Track == "hero/Walk"), "the play's event");
            match.Run(120);
            server.Apply(new Move { Character = "c", Position = new Position(9, 0, 0), Teleport = true });
            match.Run(60);
            Expect(server.Info.NextTick == 91 && Near(server.Info.Time, 1.5), "its own tick rate");

            var pose = new Snapshot();
            server.GetSnapshot("c", pose);
            Expect(pose.Root.Position.X == 9 && pose.Joints.Count == 20 && pose.Joints[1].Name == "Spine", "the present");
            server.GetSnapshot("c", pose, 0.25);
            Expect(pose.Time == 0.25 && pose.Root.Position.X == 3 && pose.Tracks.Single().Clip == "hero/Walk", "the past");
            Position head = pose.Joints.Single(joint => joint.Name == "Head").World.Position;
            var ray = new Raycast { Origin = new Position(head.X, head.Y, 5), Direction = new Vec3(0, 0, -1) };
            Expect(!server.Raycast(ray).Hit, "a miss now");
            ray.Time = 0.25;
            Reply hit = server.Raycast(ray);
            Expect(hit.HitJoint == "Head", "a hit on the head then, not: " + hit.HitJoint);
            Expect(server.GetRootMotion("c").Z == 0 && server.GetRootTurn("c").W == 1, "no root motion");

            var spawns = new[] { new Spawn { Character = "d", Rig = "hero" }, new Spawn { Character = "e", Rig = "hero" } };
            ulong first = server.Submit(spawns);
            var replies = new List<Reply>();
            match.Run(2);
            server.GetReplies(replies);
            Expect(replies[0].Status == Status.Ok && replies[1].Command == first + 1 && replies[1].Status == Status.Limit,
                   "a reply to each, and its own limit");
            var error = Thrown<PosewireException>(() => server.Apply(new Play { Character = "x", Clip = "hero/Walk" }));
            Expect(error.Status == Status.NotFound && error.Message.Contains("'x'"), "a reason, not: " + error.Message);

            using (var next = new Server())
            {
                next.RestoreState(server.SaveState());
                var names = new List<string>();
                next.GetCharacters(names);
                Expect(names.SequenceEqual(new[] { "c", "d" }), "the restored room");
            }

            var sweep = new Sweep { Character = "d", Start = new Vec3(0, 1, 0), End = new Vec3(12, 1, 0), Radius = 0.3f };
            Expect(server.Sweep(sweep).Single().Character == "c", "a strike at once");
            server.Submit(new[] { sweep });
            match.Run(2);
            server.GetReplies(replies);
            Expect(Math.Abs(replies.Single().Strikes.Single().Position.X - 9) < 0.6, "a strike in a reply");
        }
    }

    static void LendsItsOwnThreadsToATick()
    {
        int covered = 0;
        Action<Job> halves = job =>
        {
            System.Threading.Tasks.Parallel.For(0, 2, half => job.Run(job.Count * half / 2, job.Count * (half + 1) / 2, half));
            covered += job.Count;
        };
        using (var server = new Server(new ServerOptions { Room = new RoomOptions { Threads = 2 }, ParallelFor = halves }))
        {
            foreach (string name in new[] { "a", "b", "c" }) server.Apply(new Spawn { Character = name, Rig = "r15" });
            server.Tick(0);
            Expect(covered >= 3, "the characters to be shared out");
        }
    }

    static void Records()
    {
        string file = Path.Combine(Path.GetTempPath(), Guid.NewGuid() + ".pwrec");
        using (var match = new Match())
        {
            match.Server.StartRecording(file);
            match.Run(20);
            Expect(match.Server.Info.Recording, "a recording");
            match.Server.StopRecording();
            Expect(!match.Server.Info.Recording && new FileInfo(file).Length > 500, "its file");
        }
        File.Delete(file);
    }

    static void ABackendIssuesTheTokens()
    {
        byte[] key = Tokens.GenerateKey();
        using (var match = new Match(key: key))
        {
            var request = new TokenRequest { Server = match.Server.Info.Address, Room = "default", Name = "żółw", Role = Role.Owner };
            match.Join(Tokens.FromText(Tokens.ToText(Tokens.Issue(key, request))));
            var viewers = new List<ViewerInfo>();
            match.Server.GetViewers(viewers);
            Expect(viewers.Single().Name == "żółw" && viewers[0].Role == Role.Owner, "the token's holder");
            request.Lifetime = 0;
            Expect(Thrown<PosewireException>(() => Tokens.Issue(key, request)).Message.Contains("lifetime"), "a reason");
        }
        Thrown<ArgumentException>(() => Tokens.Issue(new byte[5], new TokenRequest()));
        Expect(Thrown<PosewireException>(() => Tokens.ReadKeyFile("absent.key")).Status == Status.NotFound, "no key file");
        Expect(Library.Version.Split('.').Length == 3, "a version");
    }

    static void AVetoSeesCommandsAndMayActOnThem()
    {
        using (var match = new Match())
        {
            match.Server.Apply(new SetParameters { Character = "c", Parameters = new Dictionary<string, double> { { "aim", 1 } } });
            match.Join();
            var seen = new List<Command>();
            match.Veto = (viewer, command) =>
            {
                seen.Add(command);
                if (!(command is Play)) return null;
                match.Server.Apply(new Move { Character = "c", Position = new Position(4, 0, 0), Teleport = true });
                Expect(Thrown<PosewireException>(() => match.Server.Tick()).Status == Status.Busy, "no tick in a tick");
                return new Refusal(viewer + " is stunned", Status.Conflict);
            };
            match.Client.Send(new Play { Character = "c", Clip = "hero/Wave", Mask = new[] { "Chest" }, Time = 0.25 });
            Reply reply = match.Gather<Reply>(match.Client.GetReplies).Single();
            Expect(reply.Status == Status.Conflict && reply.Reason.Contains("me is stunned"), "the veto's reason");
            match.Client.Send(new SetPose { Character = "c", Joints = new[] { new JointPose { Joint = "Head", Position = new Vec3(0.25f, 0, 0) } } });
            match.Client.Send(new SetParameters { Character = "c", Parameters = new Dictionary<string, double> { { "aim", 2 } } });
            string[] reasons = match.Gather<Reply>(match.Client.GetReplies).Select(each => each.Reason).ToArray();
            Expect(reasons.SequenceEqual(new[] { "", "" }), "the rest allowed, not: " + string.Join("; ", reasons));

            Play play = seen.OfType<Play>().Single();
            Expect(play.Clip == "hero/Wave" && play.Mask.Single() == "Chest" && play.Time == 0.25 && play.Looped == null, "the play");
            JointPose joint = seen.OfType<SetPose>().Single().Joints.Single();
            Expect(Near(joint.Position.Value.X, 0.25) && joint.Rotation == null, "the pose, in the server's axes");
            Expect(Near(seen.OfType<SetParameters>().Single().Parameters["aim"], 2), "the parameter");
            var pose = new Snapshot();
            match.Server.GetSnapshot("c", pose);
            Expect(pose.Root.Position.X == 4, "what the veto applied");
        }
    }

    static void ExceptionsInCallbacksReachTheCallerAndBreakNothing()
    {
        using (var match = new Match())
        {
            match.Join();
            var wave = new Play { Character = "c", Clip = "hero/Wave", Restart = true };
            match.OnClientSend = () => { throw new TimeoutException("client"); };
            match.Client.Send(wave);
            Expect(Thrown<TimeoutException>(() => match.Run(30)).Message == "client", "the client's exception");
            match.OnClientSend = () => match.Client.Update();
            Expect(Thrown<PosewireException>(() => match.Run(30)).Status == Status.Busy, "no update in an update");
            match.OnClientSend = null;
            Expect(match.Gather<Reply>(match.Client.GetReplies).Single().Status == Status.Ok, "the lost command's reply");

            match.OnServerSend = () => { throw new TimeoutException("server"); };
            Expect(Thrown<TimeoutException>(() => match.Run(30)).Message == "server", "the server's exception");
            match.OnServerSend = null;
            match.Veto = (viewer, command) => { throw new TimeoutException("veto"); };
            match.Client.Send(wave);
            Expect(Thrown<TimeoutException>(() => match.Run(30)).Message == "veto", "the veto's exception");
            Expect(match.Gather<Reply>(match.Client.GetReplies).Single().Status == Status.Forbidden, "a refusal for it");
            Expect(match.Client.Info.State == ConnectionState.Connected && match.Client.Stats.Connections == 1, "one connection");
        }
    }

    static void AControllerAsksAndFollows()
    {
        using (var match = new Match())
        {
            match.Server.Apply(new Load { Path = "examples/sets/player.json" });
            match.Server.Apply(new Spawn { Character = "p", Rig = "player", Position = new Position(2, 0, 0) });
            match.Server.Apply(new Play { Character = "p", Clip = "player/Body" });
            match.Join(Role.Controller);
            Client client = match.Client;
            ulong[] asked = { client.AskClips("hero"), client.AskSnapshot("p", 1.25), client.AskSnapshot("nobody") };
            List<Answer> answers = match.Gather<Answer>(client.GetAnswers);
            Expect(answers.Select(answer => answer.Query).SequenceEqual(asked), "an answer to each, in order");
            Expect(answers[0].Clips.Exists(clip => clip.Name == "hero/Walk" && clip.Looped && clip.Duration == 1), "the clips");
            Snapshot pose = answers[1].Snapshot;
            Expect(pose.Time == 1.25 && pose.Root.Position.X == 2 && pose.TrackStates.Contains("Ground"), "the snapshot");
            Expect(answers[2].Status == Status.NotFound && answers[2].Reason.Contains("nobody"), "the refusal");

            client.FollowFeed();
            Expect(match.Gather<RoomEvent>(client.GetFeed).Exists(e => e.Kind == EventKind.ViewerJoined && e.Name == "me"), "who is there");
            match.Server.Apply(new Play { Character = "c", Clip = "hero/Wave" });
            Expect(match.Gather<RoomEvent>(client.GetFeed).Count(e => e.Kind == EventKind.Played && e.Character == "c") == 1, "the play");
            Character character;
            Expect(client.TryFind("c", out character) && client.FindJoint(character, "Spine") == 1 &&
                   client.FindJoint(character, "Tail") == -1, "joints by name");
        }
    }

    static void WarningsReachWhoeverSentTheCommand()
    {
        using (var match = new Match())
        using (var builder = new ClipBuilder())
        {
            foreach (string joint in new[] { "Hips", "Fin", "Gill", "Tail", "Scale" })
                builder.Rotation(joint, 0, Quat.Identity).Rotation(joint, 1, new Quat(0, 0.6f, 0, 0.8f));
            match.Server.Apply(new Load { Name = "swim", Data = builder.Build() });
            var swim = new Play { Character = "c", Clip = "swim", Restart = true };
            match.Server.Apply(swim);
            string warning = match.Server.Warning;
            Expect(warning.Contains("swim"), "a warning that names the clip, not: " + warning);

            var replies = new List<Reply>();
            match.Server.Submit(new Command[] { new Play { Character = "c", Clip = "hero/Walk" }, swim });
            match.Run(2);
            match.Server.GetReplies(replies);
            Expect(replies[0].Warning == "" && replies[1].Warning == warning, "it in the server's reply");
            match.Join(Role.Controller);
            match.Client.Send(swim);
            Expect(match.Gather<Reply>(match.Client.GetReplies).Single().Warning == warning, "it in the client's reply");
        }
    }

    static void Main()
    {
        RunsARoomAndRewindsIt();
        LendsItsOwnThreadsToATick();
        Records();
        ABackendIssuesTheTokens();
        AVetoSeesCommandsAndMayActOnThem();
        ExceptionsInCallbacksReachTheCallerAndBreakNothing();
        AControllerAsksAndFollows();
        WarningsReachWhoeverSentTheCommand();
    }
}
