// A server and its client "me", both in C#, joined in memory and in virtual time.
using System;
using System.Collections.Generic;
using Posewire;

sealed class Match : IDisposable
{
    public readonly Server Server;
    public Client Client;
    public Action OnClientSend, OnServerSend, AfterTick, AfterUpdate;
    public Func<string, Command, Refusal> Veto = (viewer, command) => null;
    long frame;

    public Match(RoomOptions room = null, byte[] key = null)
    {
        Server = new Server(new ServerOptions
        {
            Room = room, Key = key, Veto = (viewer, command) => Veto(viewer, command),
            Send = (peer, datagram) => { OnServerSend?.Invoke(); Client?.Receive(datagram); }
        });
        Server.Apply(new Load { Path = "examples/assets/hero.mc3.xml" });
        Server.Apply(new Spawn { Character = "c", Rig = "hero", Owner = "me" });
    }

    long Now => frame * 1000000000 / 60;

    public ClientOptions Options => new ClientOptions
    {
        Send = datagram => { OnClientSend?.Invoke(); Server.Receive(7, datagram, Now); }
    };

    public void Join(Role role = Role.Owner) => Join(Server.IssueToken("me", role));

    public void Join(byte[] token)
    {
        Client = new Client(token, Options);
        Run(90);
    }

    public void Run(int frames)
    {
        for (int count = 0; count < frames; ++count)
        {
            if (++frame % 2 == 0)
            {
                Server.Tick(Now);
                AfterTick?.Invoke();
            }
            Client?.Update(Now);
            AfterUpdate?.Invoke();
        }
    }

    // All that `read` gives after each update, over a second.
    public List<T> Gather<T>(Action<List<T>> read)
    {
        List<T> all = new List<T>(), latest = new List<T>();
        AfterUpdate = () => { read(latest); all.AddRange(latest); };
        Run(60);
        AfterUpdate = null;
        return all;
    }

    public void Dispose()
    {
        Client?.Dispose();
        Client = null;
        Server.Dispose();
    }
}

static class Checks
{
    public static void Expect(bool holds, string what)
    {
        if (!holds) throw new Exception("expected: " + what);
    }

    public static bool Near(double value, double expected) => Math.Abs(value - expected) < 0.003;

    public static T Thrown<T>(Action action) where T : Exception
    {
        try
        {
            action();
        }
        catch (T exception)
        {
            return exception;
        }
        throw new Exception("expected: " + typeof(T).Name);
    }
}
