// The commands that only a controller may send.
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

#pragma warning disable 649  // The library fills in each header.

namespace Posewire
{
    public sealed unsafe class Spawn : Command
    {
        public string Character, Rig, Owner;
        public Position Position;
        public Quat Rotation = Quat.Identity;
        public Ties Ties;
        public WhenOwnerLeaves WhenOwnerLeaves;
        public IReadOnlyList<string> AllowedClips, AllowedJoints;

        struct Layout
        {
            public Native.Header Header;
            public byte* Character, Rig, Owner;
            public Position Position;
            public Quat Rotation;
            public Ties Ties;
            public WhenOwnerLeaves WhenOwnerLeaves;
            public Native.Names AllowedClips, AllowedJoints;
        }

        internal override void* Write(Scratch scratch)
        {
            var c = (Layout*)scratch.Take(1, sizeof(Layout));
            Native.Check(Native.pw_spawn_init(c, sizeof(Layout)));
            c->Character = scratch.Text(Character);
            c->Rig = scratch.Text(Rig);
            c->Owner = scratch.Text(Owner);
            c->Position = Position;
            c->Rotation = Rotation;
            c->Ties = Ties;
            c->WhenOwnerLeaves = WhenOwnerLeaves;
            c->AllowedClips = scratch.Names(AllowedClips);
            c->AllowedJoints = scratch.Names(AllowedJoints);
            return c;
        }
    }

    public sealed unsafe class Despawn : Command
    {
        public string Character;

        struct Layout
        {
            public Native.Header Header;
            public byte* Character;
        }

        internal override void* Write(Scratch scratch)
        {
            var c = (Layout*)scratch.Take(1, sizeof(Layout));
            Native.Check(Native.pw_despawn_init(c, sizeof(Layout)));
            c->Character = scratch.Text(Character);
            return c;
        }
    }

    public sealed unsafe class Move : Command
    {
        public string Character;
        public Position? Position;
        public Quat? Rotation;
        public bool Teleport;

        struct Layout
        {
            public Native.Header Header;
            public byte* Character;
            public Position Position;
            public Quat Rotation;
            public byte HasPosition, HasRotation, Teleport;
        }

        internal override void* Write(Scratch scratch)
        {
            var c = (Layout*)scratch.Take(1, sizeof(Layout));
            Native.Check(Native.pw_move_init(c, sizeof(Layout)));
            c->Character = scratch.Text(Character);
            c->HasPosition = Given(Position, out c->Position);
            c->HasRotation = Given(Rotation, out c->Rotation);
            c->Teleport = Flag(Teleport);
            return c;
        }
    }

    public sealed unsafe class Drive : Command
    {
        public string Character;
        public IReadOnlyList<string> Joints;
        public double Fade = 0.2;
        public float? LinearStrength, LinearDamping, AngularStrength, AngularDamping, MaxForce;
        public float? MaxTorque, Mass, SwingLimit;
        public bool? Kinematic;

        struct Layout
        {
            public Native.Header Header;
            public byte* Character;
            public Native.Names Joints;
            public double Fade;
            public float LinearStrength, LinearDamping, AngularStrength, AngularDamping, MaxForce;
            public float MaxTorque, Mass, SwingLimit;
            public byte Kinematic, HasLinearStrength, HasLinearDamping, HasAngularStrength;
            public byte HasAngularDamping, HasMaxForce, HasMaxTorque, HasMass, HasSwingLimit;
            public byte HasKinematic;
        }

        internal override void* Write(Scratch scratch)
        {
            var c = (Layout*)scratch.Take(1, sizeof(Layout));
            Native.Check(Native.pw_drive_init(c, sizeof(Layout)));
            c->Character = scratch.Text(Character);
            c->Joints = scratch.Names(Joints);
            c->Fade = Fade;
            c->HasLinearStrength = Given(LinearStrength, out c->LinearStrength);
            c->HasLinearDamping = Given(LinearDamping, out c->LinearDamping);
            c->HasAngularStrength = Given(AngularStrength, out c->AngularStrength);
            c->HasAngularDamping = Given(AngularDamping, out c->AngularDamping);
            c->HasMaxForce = Given(MaxForce, out c->MaxForce);
            c->HasMaxTorque = Given(MaxTorque, out c->MaxTorque);
            c->HasMass = Given(Mass, out c->Mass);
            c->HasSwingLimit = Given(SwingLimit, out c->SwingLimit);
            c->HasKinematic = Given(Kinematic, out c->Kinematic);
            return c;
        }
    }

    public sealed unsafe class Impulse : Command
    {
        public string Character, Joint;
        public Vec3 Linear, Angular;

        struct Layout
        {
            public Native.Header Header;
            public byte* Character, Joint;
            public Vec3 Linear, Angular;
        }

        internal override void* Write(Scratch scratch)
        {
            var c = (Layout*)scratch.Take(1, sizeof(Layout));
            Native.Check(Native.pw_impulse_init(c, sizeof(Layout)));
            c->Character = scratch.Text(Character);
            c->Joint = scratch.Text(Joint);
            c->Linear = Linear;
            c->Angular = Angular;
            return c;
        }
    }

    public sealed unsafe class Hide : Command
    {
        public string Viewer, Character;

        struct Layout
        {
            public Native.Header Header;
            public byte* Viewer, Character;
        }

        internal override void* Write(Scratch scratch)
        {
            var c = (Layout*)scratch.Take(1, sizeof(Layout));
            Native.Check(Native.pw_hide_init(c, sizeof(Layout)));
            c->Viewer = scratch.Text(Viewer);
            c->Character = scratch.Text(Character);
            return c;
        }
    }

    public sealed unsafe class Show : Command
    {
        public string Viewer, Character;

        struct Layout
        {
            public Native.Header Header;
            public byte* Viewer, Character;
        }

        internal override void* Write(Scratch scratch)
        {
            var c = (Layout*)scratch.Take(1, sizeof(Layout));
            Native.Check(Native.pw_show_init(c, sizeof(Layout)));
            c->Viewer = scratch.Text(Viewer);
            c->Character = scratch.Text(Character);
            return c;
        }
    }

    public sealed unsafe class Load : Command
    {
        public string Name, Path;
        public byte[] Data;
        public uint SkipFrames;
        public double Scale = 1;
        public bool BarePosesArePlaceholders;

        struct Layout
        {
            public Native.Header Header;
            public byte* Name, Path, Data;
            public int DataSize;
            public uint SkipFrames;
            public double Scale;
            public byte BarePosesArePlaceholders;
        }

        internal override void* Write(Scratch scratch)
        {
            var c = (Layout*)scratch.Take(1, sizeof(Layout));
            Native.Check(Native.pw_load_init(c, sizeof(Layout)));
            c->Name = scratch.Text(Name);
            c->Path = scratch.Text(Path);
            c->DataSize = Data?.Length ?? 0;
            c->Data = (byte*)scratch.Take(c->DataSize, 1);
            if (c->DataSize > 0) Marshal.Copy(Data, 0, (IntPtr)c->Data, Data.Length);
            c->SkipFrames = SkipFrames;
            c->Scale = Scale;
            c->BarePosesArePlaceholders = Flag(BarePosesArePlaceholders);
            return c;
        }
    }

    public sealed unsafe class SetShapes : Command
    {
        public string Character;
        public IReadOnlyList<HitShape> Shapes;

        struct Layout
        {
            public Native.Header Header;
            public byte* Character;
            public Native.HitShape* Shapes;
            public int ShapeCount;
        }

        internal override void* Write(Scratch scratch)
        {
            var c = (Layout*)scratch.Take(1, sizeof(Layout));
            Native.Check(Native.pw_set_shapes_init(c, sizeof(Layout)));
            c->Character = scratch.Text(Character);
            c->ShapeCount = Shapes?.Count ?? 0;
            c->Shapes = (Native.HitShape*)scratch.Take(c->ShapeCount, sizeof(Native.HitShape));
            for (int i = 0; i < c->ShapeCount; ++i)
            {
                HitShape shape = Shapes[i];
                c->Shapes[i] = new Native.HitShape
                {
                    Joint = scratch.Text(shape.Joint), Center = shape.Center, Size = shape.Size,
                    Rotation = shape.Rotation ?? Quat.Identity, Radius = shape.Radius
                };
            }
            return c;
        }
    }

    public sealed unsafe class Raycast : Command
    {
        public string Viewer;
        public IReadOnlyList<string> Ignore;
        public Position Origin;
        public double? Time;
        public Vec3 Direction;

        struct Layout
        {
            public Native.Header Header;
            public byte* Viewer;
            public Native.Names Ignore;
            public Position Origin;
            public double Time;
            public Vec3 Direction;
            public byte HasTime;
        }

        internal override void* Write(Scratch scratch)
        {
            var c = (Layout*)scratch.Take(1, sizeof(Layout));
            Native.Check(Native.pw_raycast_init(c, sizeof(Layout)));
            c->Viewer = scratch.Text(Viewer);
            c->Ignore = scratch.Names(Ignore);
            c->Origin = Origin;
            c->HasTime = Given(Time, out c->Time);
            c->Direction = Direction;
            return c;
        }
    }
}
