// The commands that an owner may send.
using System.Collections.Generic;

#pragma warning disable 649  // The library fills in each header.

namespace Posewire
{
    // A command may be kept, changed and sent again, which makes no garbage. A null field is left
    // out. posewire.h documents the fields, and each Layout is its struct there.
    public abstract unsafe class Command
    {
        internal Command() { }
        internal abstract void* Write(Scratch scratch);

        internal static byte Flag(bool value) => value ? (byte)1 : (byte)0;

        internal static byte Given<T>(T? value, out T field) where T : struct
        {
            field = value.GetValueOrDefault();
            return Flag(value.HasValue);
        }

        internal static byte Given(bool? value, out byte field)
        {
            field = Flag(value.GetValueOrDefault());
            return Flag(value.HasValue);
        }
    }

    public sealed unsafe class Play : Command
    {
        public string Character, Clip, Track, Group, AdditiveBase, SyncTo;
        public IReadOnlyList<string> Mask;
        public double Fade = 0.1, EndFade = 0.1, Speed = 1;
        public double? Time;
        public float Weight = 1;
        public Priority? Priority;
        public bool? Looped;
        public bool Additive, Restart, Hold, RootMotion;

        struct Layout
        {
            public Native.Header Header;
            public byte* Character, Clip, Track, Group, AdditiveBase, SyncTo;
            public Native.Names Mask;
            public double Fade, EndFade, Speed, Time;
            public float Weight;
            public Priority Priority;
            public byte Looped, HasTime, HasPriority, HasLooped, Additive, Restart, Hold;
            public byte RootMotion;
        }

        internal override void* Write(Scratch scratch)
        {
            var c = (Layout*)scratch.Take(1, sizeof(Layout));
            Native.Check(Native.pw_play_init(c, sizeof(Layout)));
            c->Character = scratch.Text(Character);
            c->Clip = scratch.Text(Clip);
            c->Track = scratch.Text(Track);
            c->Group = scratch.Text(Group);
            c->AdditiveBase = scratch.Text(AdditiveBase);
            c->SyncTo = scratch.Text(SyncTo);
            c->Mask = scratch.Names(Mask);
            c->Fade = Fade;
            c->EndFade = EndFade;
            c->Speed = Speed;
            c->HasTime = Given(Time, out c->Time);
            c->Weight = Weight;
            c->HasPriority = Given(Priority, out c->Priority);
            c->HasLooped = Given(Looped, out c->Looped);
            c->Additive = Flag(Additive);
            c->Restart = Flag(Restart);
            c->Hold = Flag(Hold);
            c->RootMotion = Flag(RootMotion);
            return c;
        }
    }

    public sealed unsafe class Stop : Command
    {
        public string Character, Track;
        public double Fade = 0.1;

        struct Layout
        {
            public Native.Header Header;
            public byte* Character, Track;
            public double Fade;
        }

        internal override void* Write(Scratch scratch)
        {
            var c = (Layout*)scratch.Take(1, sizeof(Layout));
            Native.Check(Native.pw_stop_init(c, sizeof(Layout)));
            c->Character = scratch.Text(Character);
            c->Track = scratch.Text(Track);
            c->Fade = Fade;
            return c;
        }
    }

    public sealed unsafe class StopAll : Command
    {
        public string Character;
        public IReadOnlyList<string> Except;
        public double Fade = 0.25;

        struct Layout
        {
            public Native.Header Header;
            public byte* Character;
            public Native.Names Except;
            public double Fade;
        }

        internal override void* Write(Scratch scratch)
        {
            var c = (Layout*)scratch.Take(1, sizeof(Layout));
            Native.Check(Native.pw_stop_all_init(c, sizeof(Layout)));
            c->Character = scratch.Text(Character);
            c->Except = scratch.Names(Except);
            c->Fade = Fade;
            return c;
        }
    }

    public sealed unsafe class Adjust : Command
    {
        public string Character, Track;
        public double Fade = 0.1;
        public double? Speed, Time;
        public float? Weight;
        public bool? Looped;

        struct Layout
        {
            public Native.Header Header;
            public byte* Character, Track;
            public double Fade, Speed, Time;
            public float Weight;
            public byte Looped, HasSpeed, HasTime, HasWeight, HasLooped;
        }

        internal override void* Write(Scratch scratch)
        {
            var c = (Layout*)scratch.Take(1, sizeof(Layout));
            Native.Check(Native.pw_adjust_init(c, sizeof(Layout)));
            c->Character = scratch.Text(Character);
            c->Track = scratch.Text(Track);
            c->Fade = Fade;
            c->HasSpeed = Given(Speed, out c->Speed);
            c->HasTime = Given(Time, out c->Time);
            c->HasWeight = Given(Weight, out c->Weight);
            c->HasLooped = Given(Looped, out c->Looped);
            return c;
        }
    }

    public sealed unsafe class SetPose : Command
    {
        public string Character;
        public IReadOnlyList<JointPose> Joints;
        public float Weight = 1;
        public double Fade;

        struct Layout
        {
            public Native.Header Header;
            public byte* Character;
            public Native.JointPose* Joints;
            public int JointCount;
            public float Weight;
            public double Fade;
        }

        internal override void* Write(Scratch scratch)
        {
            var c = (Layout*)scratch.Take(1, sizeof(Layout));
            Native.Check(Native.pw_set_pose_init(c, sizeof(Layout)));
            c->Character = scratch.Text(Character);
            c->Joints = scratch.Poses(Joints, out c->JointCount);
            c->Weight = Weight;
            c->Fade = Fade;
            return c;
        }
    }

    public sealed unsafe class Focus : Command
    {
        public string Viewer, Character;
        public Position? Position;

        struct Layout
        {
            public Native.Header Header;
            public byte* Viewer, Character;
            public Position Position;
            public byte HasPosition;
        }

        internal override void* Write(Scratch scratch)
        {
            var c = (Layout*)scratch.Take(1, sizeof(Layout));
            Native.Check(Native.pw_focus_init(c, sizeof(Layout)));
            c->Viewer = scratch.Text(Viewer);
            c->Character = scratch.Text(Character);
            c->HasPosition = Given(Position, out c->Position);
            return c;
        }
    }
}
