// posewire.h, as C# sees it. Every type is blittable, so no call marshals or makes garbage.
using System;
using System.Runtime.InteropServices;

#pragma warning disable 649  // The library assigns these structs' fields.

namespace Posewire
{
    // IL2CPP knows this attribute by its name alone, so the binding need not reference UnityEngine.
    [AttributeUsage(AttributeTargets.Method)]
    sealed class MonoPInvokeCallbackAttribute : Attribute
    {
        public MonoPInvokeCallbackAttribute(Type type) { }
    }

    static unsafe class Native
    {
#if UNITY_IOS && !UNITY_EDITOR
        public const string Library = "__Internal";
#else
        public const string Library = "posewire";
#endif
        const CallingConvention C = CallingConvention.Cdecl;
        public const int TokenBytes = 2048;

        public static void Check(Status status)
        {
            if (status != Status.Ok) throw new PosewireException(status, Strings.Decode(pw_last_error()));
        }

        [UnmanagedFunctionPointer(C)] public delegate void SendCallback(IntPtr user, byte* datagram, int size);
        [UnmanagedFunctionPointer(C)] public delegate byte TokenCallback(IntPtr user, byte* token);

        public struct Options
        {
            public int StructSize;
            public Axes Axes;
            public Mode Mode;
            public uint Budget;
            public double Tolerance;
            public byte* CacheFolder;
            public IntPtr Send, FreshToken, User;
        }

        public struct ClientInfo
        {
            public ConnectionState State;
            public Status CloseCode;
            public byte* CloseReason;
            public double Time;
            public long NewestTick;
            public int TickRate;
        }

        public struct Event
        {
            public EventKind Kind;
            public double Time;
            public byte* Character, Track, Name, Value;
        }

        public struct EventDetail
        {
            public float Weight;
            public byte Stopping;
        }

        public struct CharacterInfo
        {
            public byte* Name, Rig;
            public double Time;
            public WorldTransform Root;
            public Vec3 RootMotion;
            public int JointCount, PropertyCount;
            public byte Owned, Starved;
        }

        public struct Joint
        {
            public byte* Name;
            public int Parent;
            public LocalTransform Rest, C0, C1;
            public byte HasBox;
            public Vec3 BoxSize;
            public LocalTransform BoxOffset;
            public float BoxRed, BoxGreen, BoxBlue, BoxAlpha;
        }

        public struct Property
        {
            public byte* Target, Name;
            public float Value;
        }

        public struct Track
        {
            public byte* Name, Clip;
            public double Time, Duration, Speed;
            public float Weight;
            public Priority Priority;
            public byte Looped, Additive, Playing;
        }

        public struct Reply
        {
            public ulong Command;
            public long Tick;
            public Status Status;
            public byte Hit;
            public byte* Reason, HitCharacter, HitJoint;
            public double HitDistance;
        }

        public struct Header { public uint StructSize, Kind; }

        public struct Names
        {
            public byte** Items;
            public int Count;
        }

        public struct Batch
        {
            public int StructSize, CommandCount;
            public void** Commands;
            public byte* Key;
            public long Tick;
            public byte HasTick;
        }

        [DllImport(Library, CallingConvention = C)]
        public static extern byte* pw_last_error();
        [DllImport(Library, CallingConvention = C)]
        public static extern Status pw_client_options_init(Options* options, int size);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status pw_client_create(byte* token, int size, Options* options, IntPtr* client);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status pw_client_close(IntPtr client);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status pw_client_destroy(IntPtr client);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status pw_client_update(IntPtr client);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status pw_client_update_at(IntPtr client, long nanoseconds);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status pw_client_receive(IntPtr client, byte* datagram, int size);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status pw_client_set_mode(IntPtr client, Mode mode);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status pw_client_set_quality(IntPtr client, double tolerance, uint budget);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status pw_client_get_info(IntPtr client, ClientInfo* info, int size);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status pw_client_get_stats(IntPtr client, Stats* stats, int size);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status pw_client_get_events(IntPtr client, void* buffer, int capacity, int* count);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status pw_client_get_event_detail(IntPtr client, int index, EventDetail* detail, int size);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status pw_client_get_replies(IntPtr client, void* buffer, int capacity, int* count);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status pw_client_get_characters(IntPtr client, void* buffer, int capacity, int* count);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status pw_client_find_character(IntPtr client, byte* name, Character* character);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status pw_character_get_info(IntPtr client, Character character, CharacterInfo* info, int size);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status pw_character_get_joints(IntPtr client, Character character, void* buffer, int capacity, int* count);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status pw_character_get_local_pose(IntPtr client, Character character, void* buffer, int capacity, int* count);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status pw_character_get_world_pose(IntPtr client, Character character, void* buffer, int capacity, int* count);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status pw_character_get_properties(IntPtr client, Character character, void* buffer, int capacity, int* count);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status pw_character_get_tracks(IntPtr client, Character character, void* buffer, int capacity, int* count);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status pw_character_get_state(IntPtr client, Character character, byte* track, byte** state);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status pw_character_get_parameter(IntPtr client, Character character, byte* name, float* value);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status pw_character_get_time_scale(IntPtr client, Character character, float* scale);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status pw_batch_init(Batch* batch, int size);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status pw_client_send(IntPtr client, void* command, ulong* id);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status pw_client_send_batch(IntPtr client, Batch* batch, ulong* firstId);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status pw_client_play_local(IntPtr client, void* play);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status pw_client_predict(IntPtr client, void* play);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status pw_client_set_local_root(IntPtr client, byte* character, WorldTransform* root);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status pw_client_stream_pose(IntPtr client, byte* character, JointPose.Layout* joints, int count);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status pw_clip_create(Axes axes, IntPtr* clip);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status pw_clip_destroy(IntPtr clip);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status pw_clip_add_translation(IntPtr clip, byte* joint, double time, Vec3* value, Interpolation next);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status pw_clip_add_rotation(IntPtr clip, byte* joint, double time, Quat* value, Interpolation next);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status pw_clip_add_scale(IntPtr clip, byte* joint, double time, Vec3* value, Interpolation next);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status pw_clip_add_property(IntPtr clip, byte* target, byte* name, double time, float value, Interpolation next);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status pw_clip_add_marker(IntPtr clip, byte* name, double time, byte* value);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status pw_clip_set_duration(IntPtr clip, double seconds);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status pw_clip_set_looped(IntPtr clip, byte looped);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status pw_clip_set_priority(IntPtr clip, Priority priority);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status pw_clip_build(IntPtr clip, byte* buffer, int capacity, int* count);
    }
}
