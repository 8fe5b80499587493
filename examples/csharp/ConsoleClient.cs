// Joins a room, and prints what a game would draw and react to.
//
//   mcs -unsafe -out:client.exe Posewire/*.cs ConsoleClient.cs
//   mono client.exe TOKEN [SECONDS]
using System;
using System.Collections.Generic;
using System.Threading;
using Posewire;

static class ConsoleClient
{
    // Lists that are kept are filled again without garbage.
    static readonly List<RoomEvent> events = new List<RoomEvent>();
    static readonly List<Character> characters = new List<Character>();
    static readonly List<JointInfo> joints = new List<JointInfo>();
    static readonly List<WorldTransform> pose = new List<WorldTransform>();

    static int Main(string[] args)
    {
        if (args.Length == 0)
        {
            Console.Error.WriteLine("usage: client.exe TOKEN [SECONDS]");
            return 2;
        }
        try
        {
            using (var client = new Client(Convert.FromBase64String(args[0])))
            {
                Run(client, 60 * (args.Length > 1 ? int.Parse(args[1]) : 10));
            }
            return 0;
        }
        catch (Exception error) when (error is PosewireException || error is FormatException)
        {
            Console.Error.WriteLine(error.Message);
            return 1;
        }
    }

    static void Run(Client client, int frames)
    {
        for (int frame = 1; frame <= frames;)
        {
            Thread.Sleep(16);
            client.Update();
            ClientInfo info = client.Info;
            if (info.State == ConnectionState.Closed) throw new PosewireException(info.CloseCode, info.CloseReason);
            if (info.State == ConnectionState.Connecting) continue;

            client.GetEvents(events);
            foreach (RoomEvent e in events) Console.WriteLine($"{e.Character}: {e.Kind} {e.Track}");
            if (frame++ % 60 != 0) continue;  // A game would draw in every frame.
            client.GetCharacters(characters);
            foreach (Character character in characters) Draw(client, character);
        }
    }

    static void Draw(Client client, Character character)
    {
        CharacterState state;
        if (!client.TryGetState(character, out state)) return;
        client.GetJoints(character, joints);
        client.GetWorldPose(character, pose);
        int last = joints.Count - 1;
        Position tip = pose[last].Position;
        Console.WriteLine($"{state.Name}: {joints[last].Name} is at {tip.X:F3} {tip.Y:F3} {tip.Z:F3}");
    }
}
