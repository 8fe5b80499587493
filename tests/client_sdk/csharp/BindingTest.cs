// usage: BindingTest.exe TOKEN, as the controller of one_visit_server.
// Sends every command and reads every struct, so that a layout that differs from posewire.h shows.
using System;
using System.Collections.Generic;
using System.Threading;
using Posewire;

static class BindingTest
{
    const string Name = "żółw";
    static Client client;
    static readonly List<Reply> replies = new List<Reply>();
    static readonly List<RoomEvent> events = new List<RoomEvent>();
    static readonly List<Character> characters = new List<Character>();
    static readonly List<JointInfo> joints = new List<JointInfo>();
    static readonly List<LocalTransform> local = new List<LocalTransform>();
    static readonly List<WorldTransform> world = new List<WorldTransform>();
    static readonly List<PropertyValue> properties = new List<PropertyValue>();
    static readonly List<TrackState> tracks = new List<TrackState>();

    static void Expect(bool holds, string what)
    {
        if (!holds) throw new Exception("expected: " + what);
    }

    static bool Near(double value, double expected) => Math.Abs(value - expected) < 0.003;

    static void Frame()
    {
        Thread.Sleep(8);
        client.Update();
        client.GetReplies(replies);
        client.GetEvents(events);
    }

    static void Await(Func<bool> done, string what)
    {
        for (int frame = 0; frame < 3000; ++frame)
        {
            Frame();
            if (done()) return;
        }
        Expect(false, what);
    }

    static Reply Apply(params Command[] commands)
    {
        ulong first = client.SendBatch(commands, client.Info.NewestTick + 2, Guid.NewGuid().ToString());
        Await(() => replies.Count > 0, "a reply");
        Expect(replies.Count == commands.Length && replies[0].Command == first, "a reply to each command");
        foreach (Reply reply in replies) Expect(reply.Status == Status.Ok, "no refusal: " + reply.Reason);
        return replies[replies.Count - 1];
    }

    static Character Read(string name)
    {
        Character character;
        if (!client.TryFind(name, out character)) return character;
        client.GetJoints(character, joints);
        client.GetLocalPose(character, local);
        client.GetWorldPose(character, world);
        client.GetProperties(character, properties);
        client.GetTracks(character, tracks);
        return character;
    }

    static void CommandsAndQueries()
    {
        byte[] clip;
        using (var builder = new ClipBuilder())
        {
            clip = builder.Translation("Hips", 0, new Vec3(0.5f, 1, 0)).Rotation("Neck", 0, Quat.Identity)
                .Scale("Hair", 0, new Vec3(1, 2, 1)).Marker("beat", 0.1, "one").Duration(0.5).Looped()
                .Priority(Priority.Action2).Build();
        }
        Apply(new Load { Name = "lean", Data = clip }, new Load { Path = "examples/assets/beacon.mc3.xml" },
              new Spawn { Character = "b", Rig = "beacon" },
              new Spawn { Character = Name, Rig = "hero", Owner = "guest", AllowedJoints = new[] { "Head" } },
              new Move { Character = Name, Position = new Position(10, 0, 20), Teleport = true },
              new Play { Character = Name, Clip = "lean", Track = "t", Fade = 0, Priority = Priority.Action3 },
              new Play { Character = Name, Clip = "hero/Walk", Mask = new[] { "Chest" } },
              new Stop { Character = Name, Track = "hero/Walk", Fade = 0 },
              new StopAll { Character = Name, Except = new[] { "t" } },
              new Adjust { Character = Name, Track = "t", Speed = 2 },
              new SetPose { Character = Name, Joints = new[] { new JointPose { Joint = "Spine", Position = new Vec3(0, 0.5f, 0) } } },
              new Drive { Character = Name, Joints = new[] { "LeftHand" }, Kinematic = false, Mass = 1 },
              new Impulse { Character = Name, Joint = "LeftHand", Linear = new Vec3(0, 1, 0) },
              new SetShapes { Character = Name, Shapes = new[] { new HitShape { Joint = "Hips", Radius = 2 } } },
              new Focus { Viewer = "other", Position = new Position() },
              new Hide { Viewer = "other", Character = Name }, new Show { Viewer = "other", Character = Name });
        Await(() => events.Exists(e => e.Kind == EventKind.Marker && e.Character == Name && e.Value == "one"), "a marker");
        Await(() => { Read(Name); return world.Count > 0 && Near(world[0].Position.X, 10.5); }, "the clip's pose");

        CharacterState state;
        Expect(client.TryGetState(Read(Name), out state) && state.Owned && state.JointCount == 20, "its state");
        Expect(state.Name == Name && state.Rig == "hero" && Near(state.Root.Position.Z, 20), "its root");
        Expect(joints[1].Name == "Spine" && joints[1].Parent == 0 && Near(joints[1].BoxSize.X, 0.3), "its joints");
        Await(() => { Read(Name); return Near(local[1].Translation.Y, 0.5); }, "the outside pose");
        Expect(tracks.Count == 1 && tracks[0].Clip == "lean" && tracks[0].Speed == 2 && tracks[0].Looped &&
               tracks[0].Priority == Priority.Action3, "its track");
        Console.WriteLine($"{Name} is at {world[0].Position.X:F1}");

        Reply ray = Apply(new Raycast { Origin = new Position(10.5, 1, 10), Direction = new Vec3(0, 0, 1), Ignore = new[] { "b" } });
        Expect(ray.Hit && ray.HitCharacter == Name && ray.HitJoint == "Hips" && Near(ray.HitDistance, 8), "a hit");
        Await(() => { Read("b"); return properties.Count > 1; }, "the beacon's properties");
        Expect(properties.TrueForAll(p => p.Name.Length > 0 && p.Target.Length > 0), "their names");
        Expect(client.Stats.Connections == 1 && client.Info.TickRate == 30, "the connection's figures");

        Character gone = Read(Name);
        Apply(new Despawn { Character = Name });
        Await(() => !client.TryGetState(gone, out state), "a stale handle");
    }

    static void BlendsAndMachines()
    {
        Apply(new Spawn { Character = "p", Rig = "player", Owner = "guest" },
              new Play { Character = "p", Clip = "player/Body", Weight = 0.5f },
              new SetParameters { Character = "p", Parameters = new Dictionary<string, double> { { "speed", 2 }, { "stamina", 1 } } },
              new TimeScale { Character = "p", Scale = 2 });
        Await(() => events.Exists(e => e.Name == "right" && e.Weight == 0.5f && !e.Stopping), "a footstep");
        Await(() => client.GetParameter(Read("p"), "speed") == 2 && client.GetTimeScale(Read("p")) == 2, "its controls");
        Apply(new Trigger { Character = "p", Name = "jump" });
        Await(() => client.GetMachineState(Read("p"), "player/Body") == "Air", "a state");
        Expect(client.GetMachineState(Read("p"), "player/Move") == null, "no state for what is no machine");
        client.SetLocalRoot("p", new WorldTransform { Position = new Position { X = 7 }, Rotation = Quat.Identity });
        CharacterState placed;
        Expect(client.TryGetState(Read("p"), out placed) && placed.Root.Position.X == 7, "a local root");
        client.SetLocalRoot("p", null);
        client.Predict(new Play { Character = "p", Clip = "player/Wave", Key = "k" });
        Await(() => events.Exists(e => e.Track == "player/Wave"), "a predicted play");
        Apply(new Despawn { Character = "p" });
    }

    // Whatever commands there are, the library knows each one's struct. Some may be sent empty.
    static void EveryCommandReachesItsCheck()
    {
        int kinds = 0;
        foreach (Type type in typeof(Command).Assembly.GetTypes())
        {
            if (!type.IsSubclassOf(typeof(Command))) continue;
            ++kinds;
            try
            {
                client.Send((Command)Activator.CreateInstance(type));
            }
            catch (PosewireException error)
            {
                string name = error.Message.Split(':')[0].Replace("_", "");
                Expect(type.Name.ToLowerInvariant().Contains(name), $"a refusal of {type.Name}, not: {error.Message}");
            }
        }
        Expect(kinds >= 16, "at least the first release's commands");
    }

    static void SteadyFramesMakeNoGarbage()
    {
        var walk = new Play { Character = "hero", Clip = "hero/Walk" };
        var head = new[] { new JointPose { Joint = "Head", Rotation = Quat.Identity } };
        client.PlayLocal(new Play { Character = "hero", Clip = "hero/Idle" });
        long before = 0;
        for (int frame = 0; frame < 300; ++frame)
        {
            if (frame == 150) before = GC.GetAllocatedBytesForCurrentThread();
            Frame();
            CharacterState state;
            client.GetCharacters(characters);
            Expect(client.TryGetState(Read("hero"), out state) && client.Info.Time > 0, "the hero");
            client.Send(walk);
            client.StreamPose("hero", head);
        }
        long garbage = GC.GetAllocatedBytesForCurrentThread() - before;
        Expect(garbage == 0, $"no garbage, not {garbage} bytes");
        Expect(tracks.Exists(track => track.Clip == "hero/Idle"), "the local track");
        Console.WriteLine($"hero is at {world[0].Position.Z:F1}");
    }

    // Neither client here has a socket, and the server never hears of them.
    static void Callbacks(byte[] token)
    {
        int sent = 0, asked = 0;
        var options = new ClientOptions { Send = bytes => sent = bytes.Count, FreshToken = () => { ++asked; return null; } };
        using (var lonely = new Client(token, options))
        {
            for (long second = 0; second < 40; ++second) lonely.Update(second * 1000000000);
            lonely.Receive(new ArraySegment<byte>(new byte[9], 1, 8));
        }
        Expect(sent > 1000 && asked > 0, "a connection request, and then a call for a fresh token");

        using (var failing = new Client(token, new ClientOptions { Send = bytes => { throw new TimeoutException(); } }))
        {
            try
            {
                failing.Update();
                Expect(false, "the callback's exception");
            }
            catch (TimeoutException) { }
        }
    }

    static void Main(string[] args)
    {
        byte[] token = Convert.FromBase64String(args[0]);
        using (client = new Client(token))
        {
            Await(() => client.Info.State == ConnectionState.Connected, "a connection");
            CommandsAndQueries();
            SteadyFramesMakeNoGarbage();
            BlendsAndMachines();
            EveryCommandReachesItsCheck();
        }
        Callbacks(token);
    }
}
