using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Posewire
{
    // One room inside a game's own server, for one thread at a time. It must be disposed. A call that
    // fails throws a PosewireException. posewire_server.h gives each call's rules. Where a call takes
    // `nanoseconds`, null is the system's clock.
    public sealed unsafe partial class Server : IDisposable
    {
        static readonly Native.pw_server_send_callback sendCallback = OnSend;
        static readonly Native.pw_veto_callback vetoCallback = OnVeto;
        static readonly Native.pw_parallel_for_callback parallelForCallback = OnParallelFor;

        readonly Scratch scratch = new Scratch();
        readonly Strings strings = new Strings();
        readonly Action<ulong, ArraySegment<byte>> send;
        readonly Func<string, Command, Refusal> veto;
        readonly Action<Job> parallelFor;
        readonly byte[] datagram = new byte[1500];
        IntPtr server;
        GCHandle self;
        CallbackException thrown;

        public Server(ServerOptions options = null)
        {
            options = options ?? new ServerOptions();
            if (options.Key != null) Tokens.RequireKey(options.Key);
            send = options.Send;
            veto = options.Veto;
            parallelFor = options.ParallelFor;
            self = GCHandle.Alloc(this);
            try
            {
                Native.pw_server_options native;
                Check(Native.pw_server_options_init(&native, sizeof(Native.pw_server_options)));
                native.Axes = options.Axes;
                if (options.Room != null) native.Room = options.Room.Write(scratch);
                native.Listen = scratch.Text(options.Listen);
                native.RoomName = scratch.Text(options.RoomName);
                native.Address = scratch.Text(options.Address);
                native.User = GCHandle.ToIntPtr(self);
                if (send != null) native.Send = Marshal.GetFunctionPointerForDelegate(sendCallback);
                if (veto != null) native.Veto = Marshal.GetFunctionPointerForDelegate(vetoCallback);
                if (parallelFor != null) native.ParallelFor = Marshal.GetFunctionPointerForDelegate(parallelForCallback);
                IntPtr created;
                fixed (byte* key = options.Key)
                {
                    native.Key = key;
                    Check(Native.pw_server_create(&native, &created));
                }
                server = created;
            }
            catch
            {
                self.Free();
                scratch.Dispose();
                throw;
            }
        }

        public void Dispose()
        {
            if (server == IntPtr.Zero) return;
            Check(Native.pw_server_destroy(server));
            server = IntPtr.Zero;
            self.Free();
            scratch.Dispose();
        }

        public void Tick(long? nanoseconds = null) =>
            CheckWithCallbacks(Native.pw_server_tick(Handle, nanoseconds ?? Native.SystemClock));

        public void Poll(long? nanoseconds = null) =>
            CheckWithCallbacks(Native.pw_server_poll(Handle, nanoseconds ?? Native.SystemClock));

        public void Receive(ulong peer, ArraySegment<byte> received, long? nanoseconds = null)
        {
            if (received.Count == 0) return;
            fixed (byte* bytes = &received.Array[received.Offset])
            {
                CheckWithCallbacks(
                    Native.pw_server_receive(Handle, peer, bytes, received.Count, nanoseconds ?? Native.SystemClock));
            }
        }

        public void Apply(Command command) => Check(Native.pw_server_apply(Handle, command.Write(scratch.Reset())));

        // Gives the id that the first command's reply will carry; the others count on from it.
        public ulong Submit(IReadOnlyList<Command> commands, long? tick = null, string key = null)
        {
            ulong id;
            Check(Native.pw_server_submit(Handle, Command.WriteBatch(scratch.Reset(), commands, tick, key), &id));
            return id;
        }

        public byte[] IssueToken(string viewer, Role role = Role.Viewer)
        {
            var token = new byte[Native.TokenBytes];
            fixed (byte* bytes = token) Check(Native.pw_server_issue_token(Handle, scratch.Reset().Text(viewer), role, bytes));
            return token;
        }

        public string SaveState()
        {
            byte* json;
            Check(Native.pw_server_save_state(Handle, &json));
            return Strings.Decode(json);
        }

        public void RestoreState(string json) => Check(Native.pw_server_restore_state(Handle, scratch.Reset().Text(json)));
        public void StartRecording(string path) => Check(Native.pw_server_start_recording(Handle, scratch.Reset().Text(path)));
        public void StopRecording() => Check(Native.pw_server_stop_recording(Handle));

        IntPtr Handle
        {
            get
            {
                if (server == IntPtr.Zero) throw new ObjectDisposedException(nameof(Server));
                return server;
            }
        }

        static void Check(Status status) => Native.CheckServer(status);

        void CheckWithCallbacks(Status status)
        {
            if (status != Status.Busy) thrown.Throw();
            Check(status);
        }

        [MonoPInvokeCallback(typeof(Native.pw_server_send_callback))]
        static void OnSend(IntPtr user, ulong peer, byte* bytes, int size)
        {
            var owner = (Server)GCHandle.FromIntPtr(user).Target;
            try
            {
                Marshal.Copy((IntPtr)bytes, owner.datagram, 0, size);
                owner.send(peer, new ArraySegment<byte>(owner.datagram, 0, size));
            }
            catch (Exception exception)
            {
                owner.thrown.Keep(exception);
            }
        }

        [MonoPInvokeCallback(typeof(Native.pw_parallel_for_callback))]
        static void OnParallelFor(IntPtr user, IntPtr job, int count)
        {
            var owner = (Server)GCHandle.FromIntPtr(user).Target;
            try
            {
                owner.parallelFor(new Job(job, count));
            }
            catch (Exception exception)
            {
                owner.thrown.Keep(exception);
            }
        }

        [MonoPInvokeCallback(typeof(Native.pw_veto_callback))]
        static Status OnVeto(IntPtr user, byte* viewer, void* command, byte** reason)
        {
            var owner = (Server)GCHandle.FromIntPtr(user).Target;
            try
            {
                Refusal refusal = owner.veto(owner.strings.Get(viewer), PlayerCommands.Read(command, owner.strings));
                if (refusal == null) return Status.Ok;
                *reason = owner.scratch.Reset().Text(refusal.Reason);
                return refusal.Status != Status.Ok ? refusal.Status : Status.Forbidden;
            }
            catch (Exception exception)
            {
                owner.thrown.Keep(exception);
                return Status.Forbidden;
            }
        }
    }
}
