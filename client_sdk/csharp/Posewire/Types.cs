// Plain values. Those that cross into the library have the layout of their namesakes in posewire.h,
// which documents each field.
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Posewire
{
    public sealed class PosewireException : Exception
    {
        public readonly Status Status;
        public PosewireException(Status status, string message) : base(message) { Status = status; }
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct Vec3
    {
        public float X, Y, Z;
        public Vec3(float x, float y, float z) { X = x; Y = y; Z = z; }
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct Position
    {
        public double X, Y, Z;
        public Position(double x, double y, double z) { X = x; Y = y; Z = z; }
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct Quat
    {
        public static readonly Quat Identity = new Quat(0, 0, 0, 1);
        public float X, Y, Z, W;
        public Quat(float x, float y, float z, float w) { X = x; Y = y; Z = z; W = w; }
    }

    // pw_transform. This and a few others are renamed, to keep clear of UnityEngine's types.
    [StructLayout(LayoutKind.Sequential)]
    public struct LocalTransform
    {
        public Vec3 Translation;
        public Quat Rotation;
        public Vec3 Scale;
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct WorldTransform
    {
        public Position Position;
        public Quat Rotation;
        public Vec3 Scale;
    }

    // A handle, which may be kept from frame to frame and used as a key.
    [StructLayout(LayoutKind.Sequential)]
    public struct Character : IEquatable<Character>
    {
        uint slot, generation;
        public bool Equals(Character other) => slot == other.slot && generation == other.generation;
        public override bool Equals(object other) => other is Character && Equals((Character)other);
        public override int GetHashCode() => (int)generation;
    }

    public struct Stats
    {
        public double RoundTrip, Loss, Delay, Starved;
        public ulong BytesReceived, BytesSent, PosesReceived, PacketsRejected;
        public uint Connections;
    }

    public struct ClientInfo
    {
        public ConnectionState State;
        public Status CloseCode;
        public string CloseReason;
        public double Time;
        public long NewestTick;
        public int TickRate;
    }

    public struct CharacterState
    {
        public string Name, Rig;
        public double Time;
        public WorldTransform Root;
        public Vec3 RootMotion;
        public int JointCount, PropertyCount;
        public bool Owned, Starved;
    }

    public struct JointInfo
    {
        public string Name;
        public int Parent;
        public LocalTransform Rest, C0, C1;
        public bool HasBox;
        public Vec3 BoxSize;
        public LocalTransform BoxOffset;
        public float BoxRed, BoxGreen, BoxBlue, BoxAlpha;
    }

    public struct PropertyValue
    {
        public string Target, Name;
        public float Value;
    }

    public struct TrackState
    {
        public string Track, Clip;
        public double Time, Duration, Speed;
        public float Weight;
        public Priority Priority;
        public bool Looped, Additive, Playing;
    }

    public struct RoomEvent
    {
        public EventKind Kind;
        public double Time;
        public string Character, Track, Name, Value;
        public float Weight;
        public bool Stopping;
        public Vec3 Travel;  // Of root motion, which only a feed or a server reports.
        public Quat Turn;    // With it.
    }

    public struct Reply
    {
        public ulong Command;
        public long Tick;
        public Status Status;
        public bool Hit;
        public string Reason, HitCharacter, HitJoint;
        public double HitDistance;
        public string Warning;  // Why the command may not look as it was meant to; usually empty.
        public Strike[] Strikes;  // Of a Sweep, the earliest first; null if there are none.
    }

    // Where a Sweep first touched one character.
    public struct Strike
    {
        public string Character, Joint;
        public double Time;
        public Position Position;
    }

    public struct Attachment
    {
        public string Parent;
        public int Joint;              // Of the parent's, or -1 for its root.
        public WorldTransform Offset;  // What a Move sets meanwhile.
    }

    public struct ClipListing
    {
        public string Name;
        public double Duration;
        public bool Looped;
    }

    public struct SnapshotJoint
    {
        public string Name;
        public int Parent;
        public LocalTransform Local;
        public WorldTransform World;
    }

    public sealed class Snapshot
    {
        public double Time;
        public WorldTransform Root;
        public readonly List<SnapshotJoint> Joints = new List<SnapshotJoint>();
        public readonly List<PropertyValue> Properties = new List<PropertyValue>();
        public readonly List<TrackState> Tracks = new List<TrackState>();
        public readonly List<string> TrackStates = new List<string>();  // Empty for a track with no machine.
    }

    // Unless it is a refusal, it has either clips or a snapshot.
    public struct Answer
    {
        public ulong Query;
        public Status Status;
        public string Reason;
        public List<ClipListing> Clips;
        public Snapshot Snapshot;
    }

    public struct ServerInfo
    {
        public long NextTick;
        public double Time;
        public string Address;
        public bool Recording;
    }

    public struct ViewerInfo
    {
        public string Name;
        public Role Role;
        public double RoundTrip;
    }
}
