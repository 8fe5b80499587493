// Drives an engine's skeleton from a character. An engine needs only to implement ISkeleton.
using System;
using System.Collections.Generic;
using System.Linq;

namespace Posewire
{
    // A model in an engine. Bones and morphs are known by their places in its two lists.
    public interface ISkeleton
    {
        IReadOnlyList<string> Bones { get; }
        IReadOnlyList<Morph> Morphs { get; }

        void SetPresent(bool present);  // Whether the character is in sight. Called when that changes.
        void SetRoot(WorldTransform root);
        void SetBone(int bone, LocalTransform local);
        void SetVisible(int bone, bool visible);  // It covers everything below the bone too.
        void SetMorph(int morph, float weight);   // 1 is the whole morph.
    }

    public struct Morph
    {
        public string Node, Name;  // The node is the one that has the mesh.
    }

    // Matches joints to bones by name, again whenever the character enters or changes its rig.
    public sealed class SkeletonBinding
    {
        const string MorphPrefix = "weights.";

        readonly ISkeleton skeleton;
        readonly List<LocalTransform> pose = new List<LocalTransform>();
        readonly List<PropertyValue> properties = new List<PropertyValue>();
        readonly List<string> unmatched = new List<string>();
        Character? bound;
        bool? present;
        int[] boneOfJoint, boneOfProperty, morphOfProperty;  // -1 for none.

        public SkeletonBinding(ISkeleton skeleton)
        {
            if (skeleton == null) throw new ArgumentNullException(nameof(skeleton));
            this.skeleton = skeleton;
        }

        // The joints that have no bone, and so move nothing.
        public IReadOnlyList<string> UnmatchedJoints => unmatched;

        // Call once a frame, after the client's update. It returns whether the character is in sight,
        // and makes no garbage while it stays there. A null client has nobody in sight.
        public bool Apply(Client client, string name)
        {
            Character character = default(Character);
            CharacterState state = default(CharacterState);
            bool found = client != null && name != null && client.TryFind(name, out character) &&
                         client.TryGetState(character, out state);
            if (present != found) skeleton.SetPresent(found);
            present = found;
            if (!found) return false;

            client.GetLocalPose(character, pose);
            client.GetProperties(character, properties);
            if (bound == null || !bound.Value.Equals(character)) Bind(client, character);
            skeleton.SetRoot(state.Root);
            for (int i = 0; i < pose.Count; ++i)
            {
                if (boneOfJoint[i] >= 0) skeleton.SetBone(boneOfJoint[i], pose[i]);
            }
            for (int i = 0; i < properties.Count; ++i)
            {
                if (boneOfProperty[i] >= 0) skeleton.SetVisible(boneOfProperty[i], properties[i].Value >= 0.5f);
                if (morphOfProperty[i] >= 0) skeleton.SetMorph(morphOfProperty[i], properties[i].Value);
            }
            return true;
        }

        void Bind(Client client, Character character)
        {
            var joints = new List<JointInfo>();
            client.GetJoints(character, joints);
            var bones = new NameIndex(skeleton.Bones);
            boneOfJoint = joints.Select(joint => bones.Find(joint.Name)).ToArray();
            unmatched.Clear();
            unmatched.AddRange(joints.Where((joint, i) => boneOfJoint[i] < 0).Select(joint => joint.Name));
            boneOfProperty = properties.Select(each => each.Name == "visible" ? bones.Find(each.Target) : -1).ToArray();
            morphOfProperty = properties.Select(FindMorph).ToArray();
            bound = character;
        }

        // A morph that its file left unnamed is known by its place among its node's.
        int FindMorph(PropertyValue property)
        {
            if (!property.Name.StartsWith(MorphPrefix, StringComparison.Ordinal)) return -1;
            string name = property.Name.Substring(MorphPrefix.Length), node = NameIndex.Loosely(property.Target);
            IReadOnlyList<Morph> all = skeleton.Morphs;
            int[] own = Enumerable.Range(0, all.Count).Where(i => NameIndex.Loosely(all[i].Node) == node).ToArray();
            int place = new NameIndex(own.Select(i => all[i].Name).ToList()).Find(name);
            if (place < 0 && !int.TryParse(name, out place)) return -1;
            return place >= 0 && place < own.Length ? own[place] : -1;
        }

        // Importers respell names: "mixamorig:Hips" may become "mixamorig_Hips". So a name with no exact
        // match takes the one that has the same letters and digits, if there is only one.
        sealed class NameIndex
        {
            readonly Dictionary<string, int> exact = new Dictionary<string, int>();
            readonly Dictionary<string, int> loose = new Dictionary<string, int>();

            public NameIndex(IReadOnlyList<string> names)
            {
                for (int i = 0; i < names.Count; ++i)
                {
                    if (!exact.ContainsKey(names[i])) exact[names[i]] = i;
                    string key = Loosely(names[i]);
                    loose[key] = loose.ContainsKey(key) ? -1 : i;
                }
            }

            public static string Loosely(string name) =>
                new string(name.Where(char.IsLetterOrDigit).ToArray()).ToLowerInvariant();

            public int Find(string name)
            {
                int index;
                return exact.TryGetValue(name, out index) || loose.TryGetValue(Loosely(name), out index) ? index : -1;
            }
        }
    }
}
