using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Posewire
{
    public sealed class ClientOptions
    {
        public Axes Axes = Axes.Unity;
        public Mode Mode = Mode.Joints;
        public uint Budget = 262144;
        public double Tolerance = 0.001;
        public double MotionTolerance = 0.01;
        public string CacheFolder;
        // If set, there is no socket: datagrams go out through this, and come in through Receive.
        // The segment is reused once it returns.
        public Action<ArraySegment<byte>> Send;
        // If set, a lost connection is made again with the token that this gives; null means not yet.
        public Func<byte[]> FreshToken;
    }

    // One connection, for one thread at a time. It must be disposed. A call that fails throws a
    // PosewireException. Those that fill a list reuse its memory, so a steady frame makes no garbage.
    public sealed unsafe partial class Client : IDisposable
    {
        // IL2CPP can only call back into static methods, and these fields keep the delegates alive.
        static readonly Native.pw_send_callback sendCallback = OnSend;
        static readonly Native.pw_token_callback tokenCallback = OnFreshToken;

        readonly Scratch scratch = new Scratch();
        readonly Strings strings = new Strings();
        readonly Action<ArraySegment<byte>> send;
        readonly Func<byte[]> freshToken;
        readonly byte[] datagram = new byte[1500];
        IntPtr client;
        GCHandle self;
        CallbackException thrown;

        // Tokens.FromText reads a token that came as text.
        public Client(byte[] token, ClientOptions options = null)
        {
            if (token == null) throw new ArgumentNullException(nameof(token));
            options = options ?? new ClientOptions();
            send = options.Send;
            freshToken = options.FreshToken;
            self = GCHandle.Alloc(this);
            try
            {
                Native.pw_client_options native;
                Check(Native.pw_client_options_init(&native, sizeof(Native.pw_client_options)));
                native.Axes = options.Axes;
                native.Mode = options.Mode;
                native.Budget = unchecked((int)options.Budget);
                native.Tolerance = options.Tolerance;
                native.MotionTolerance = options.MotionTolerance;
                native.CacheFolder = scratch.Text(options.CacheFolder);
                native.User = GCHandle.ToIntPtr(self);
                if (send != null) native.Send = Marshal.GetFunctionPointerForDelegate(sendCallback);
                if (freshToken != null) native.FreshToken = Marshal.GetFunctionPointerForDelegate(tokenCallback);
                IntPtr created;
                fixed (byte* bytes = token) Check(Native.pw_client_create(bytes, token.Length, &native, &created));
                client = created;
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
            if (client == IntPtr.Zero) return;
            Check(Native.pw_client_destroy(client));
            client = IntPtr.Zero;
            self.Free();
            scratch.Dispose();
        }

        // Call one of these once a frame. If a callback throws, the update is finished and then throws
        // the first such exception, and the client carries on.
        public void Update() => CheckWithCallbacks(Native.pw_client_update(Handle));
        public void Update(long nanoseconds) => CheckWithCallbacks(Native.pw_client_update_at(Handle, nanoseconds));

        public void Close() => CheckWithCallbacks(Native.pw_client_close(Handle));
        public void SetMode(Mode mode) => Check(Native.pw_client_set_mode(Handle, mode));
        public void SetQuality(double tolerance, uint budget) =>
            Check(Native.pw_client_set_quality(Handle, tolerance, unchecked((int)budget)));

        public void Receive(ArraySegment<byte> received)
        {
            if (received.Count == 0) return;
            fixed (byte* bytes = &received.Array[received.Offset])
            {
                Check(Native.pw_client_receive(Handle, bytes, received.Count));
            }
        }

        // Gives the id that its reply will carry, or 0 if there was no need to send it.
        public ulong Send(Command command)
        {
            ulong id;
            Check(Native.pw_client_send(Handle, command.Write(scratch.Reset()), &id));
            return id;
        }

        // For a controller. Gives the first command's id; the others count on from it.
        public ulong SendBatch(IReadOnlyList<Command> commands, long? tick = null, string key = null)
        {
            ulong id;
            Check(Native.pw_client_send_batch(Handle, Command.WriteBatch(scratch.Reset(), commands, tick, key), &id));
            return id;
        }

        public void PlayLocal(Play play) => Check(Native.pw_client_play_local(Handle, play.Write(scratch.Reset())));

        public void Predict(Play play) => Check(Native.pw_client_predict(Handle, play.Write(scratch.Reset())));

        // Null hands the root back to the server.
        public void SetLocalRoot(string character, WorldTransform? root)
        {
            IntPtr handle = Handle;
            WorldTransform given = root.GetValueOrDefault();
            Check(Native.pw_client_set_local_root(handle, scratch.Reset().Text(character), root.HasValue ? &given : null));
        }

        public void StreamPose(string character, IReadOnlyList<JointPose> joints)
        {
            IntPtr handle = Handle;
            int count;
            JointPose.Layout* poses = JointPose.Write(scratch.Reset(), joints, out count);
            Check(Native.pw_client_stream_pose(handle, scratch.Text(character), poses, count));
        }

        IntPtr Handle
        {
            get
            {
                if (client == IntPtr.Zero) throw new ObjectDisposedException(nameof(Client));
                return client;
            }
        }

        static void Check(Status status) => Native.Check(status);

        // A callback that calls in is told that the client is busy. The outer call does the throwing.
        void CheckWithCallbacks(Status status)
        {
            if (status != Status.Busy) thrown.Throw();
            Check(status);
        }

        [MonoPInvokeCallback(typeof(Native.pw_send_callback))]
        static void OnSend(IntPtr user, byte* bytes, int size)
        {
            var owner = (Client)GCHandle.FromIntPtr(user).Target;
            try
            {
                Marshal.Copy((IntPtr)bytes, owner.datagram, 0, size);
                owner.send(new ArraySegment<byte>(owner.datagram, 0, size));
            }
            catch (Exception exception)
            {
                owner.thrown.Keep(exception);
            }
        }

        [MonoPInvokeCallback(typeof(Native.pw_token_callback))]
        static byte OnFreshToken(IntPtr user, byte* destination)
        {
            var owner = (Client)GCHandle.FromIntPtr(user).Target;
            try
            {
                byte[] token = owner.freshToken();
                if (token == null) return 0;
                Tokens.RequireToken(token);
                Marshal.Copy(token, 0, (IntPtr)destination, token.Length);
                return 1;
            }
            catch (Exception exception)
            {
                owner.thrown.Keep(exception);
                return 0;
            }
        }
    }
}
