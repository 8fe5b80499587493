// Binding a character to an engine's skeleton, with a model that only remembers what it is told.
using System;
using System.Collections.Generic;
using System.Linq;
using Posewire;
using static Checks;

sealed class Model : ISkeleton
{
    public readonly List<bool> Presence = new List<bool>();
    public readonly LocalTransform?[] Locals;
    public readonly bool?[] Visible;
    public readonly float?[] Weights;
    public WorldTransform Root;

    public Model(string[] bones, params Morph[] morphs)
    {
        Bones = bones;
        Morphs = morphs;
        Locals = new LocalTransform?[bones.Length];
        Visible = new bool?[bones.Length];
        Weights = new float?[morphs.Length];
    }

    public IReadOnlyList<string> Bones { get; }
    public IReadOnlyList<Morph> Morphs { get; }
    public void SetPresent(bool present) => Presence.Add(present);
    public void SetRoot(WorldTransform root) => Root = root;
    public void SetBone(int bone, LocalTransform local) => Locals[bone] = local;
    public void SetVisible(int bone, bool visible) => Visible[bone] = visible;
    public void SetMorph(int morph, float weight) => Weights[morph] = weight;
}

static class SkeletonTest
{
    static void MatchesByNameAndFollowsTheCharacter()
    {
        using (var match = new Match())
        {
            var model = new Model(new[] { "Tail", "left_foot", "hips", "Hips", "ne-ck", "NECK", "Lamp" });
            var binding = new SkeletonBinding(model);
            Expect(!binding.Apply(null, "c") && !binding.Apply(null, "c"), "nobody without a client");
            match.Server.Apply(new Move { Character = "c", Position = new Position(1, 2, 3) });
            match.Server.Apply(new Play { Character = "c", Clip = "hero/Walk" });
            match.Join();

            Expect(binding.Apply(match.Client, "c") && Near(model.Root.Position.X, 1), "the root");
            Character character;
            var pose = new List<LocalTransform>();
            match.Client.TryFind("c", out character);
            match.Client.GetLocalPose(character, pose);
            Expect(model.Locals[1].Equals(pose[match.Client.FindJoint(character, "LeftFoot")]), "a respelt name to match");
            Expect(model.Locals[2] == null && model.Locals[3].Equals(pose[0]), "the exact name to win");
            Expect(model.Locals[4] == null && model.Locals[5] == null, "no guess between two");
            Expect(binding.UnmatchedJoints.Count == 18 && binding.UnmatchedJoints.Contains("Neck"), "the rest listed");

            binding.Apply(match.Client, "c");  // Compiling the steady path allocates.
            long garbage = 0;
            for (int frame = 0; frame < 20; ++frame)
            {
                match.Run(1);
                long before = GC.GetAllocatedBytesForCurrentThread();
                binding.Apply(match.Client, "c");
                garbage += GC.GetAllocatedBytesForCurrentThread() - before;
            }
            Expect(garbage == 0, $"no garbage, not {garbage} bytes");
            Expect(!model.Locals[3].Equals(pose[0]), "the walk to move it");

            match.Server.Apply(new Load { Path = "examples/assets/beacon.mc3.xml" });
            match.Server.Apply(new SwapRig { Character = "c", Rig = "beacon" });
            match.Run(60);
            Expect(binding.Apply(match.Client, "c") && model.Locals[6] != null, "the new rig's joints");
            match.Server.Apply(new Despawn { Character = "c" });
            match.Run(60);
            Expect(!binding.Apply(match.Client, "c") && model.Presence.SequenceEqual(new[] { false, true, false }), "each change once");
        }
    }

    static void DrivesMorphsAndVisibility()
    {
        using (var match = new Match())
        {
            match.Server.Apply(new Load { Path = "tests/fuzz/seeds/gltf/arm.gltf" });
            match.Server.Apply(new Spawn { Character = "a", Rig = "arm" });
            match.Server.Apply(new Play { Character = "a", Clip = "arm/morph", Time = 0.5, Speed = 0, Fade = 0 });
            match.Server.Apply(new Load { Path = "examples/assets/beacon.mc3.xml" });
            match.Server.Apply(new Spawn { Character = "b", Rig = "beacon" });
            match.Server.Apply(new Play { Character = "b", Clip = "beacon/Pulse", Time = 0.7, Speed = 0, Fade = 0 });
            match.Join();

            var arm = new Model(new string[0], new Morph { Node = "face", Name = "smile" },
                                new Morph { Node = "tip", Name = "Smile" }, new Morph { Node = "tip", Name = "target_1" });
            new SkeletonBinding(arm).Apply(match.Client, "a");
            Expect(arm.Weights[0] == null, "another node's morph left alone");
            Expect(Near(arm.Weights[1].Value, 0.5) && Near(arm.Weights[2].Value, 0.75), "morphs by name and by place");

            var beacon = new Model(new[] { "Flash", "Lamp" });
            new SkeletonBinding(beacon).Apply(match.Client, "b");
            Expect(beacon.Visible[0] == false && beacon.Visible[1] == true, "the flash hidden");
        }
    }

    static void Main()
    {
        MatchesByNameAndFollowsTheCharacter();
        DrivesMorphsAndVisibility();
    }
}
