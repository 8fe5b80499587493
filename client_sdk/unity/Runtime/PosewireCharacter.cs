using System.Collections.Generic;
using System.Linq;
using UnityEngine;

namespace Posewire.Unity
{
    // Poses the model under this object as a character of the room, and hides it while that is out of sight.
    public sealed class PosewireCharacter : MonoBehaviour, ISkeleton
    {
        public PosewireConnection Connection;
        public string Character;
        [Tooltip("The blend shape weight of a whole morph: 100 for Unity's importers, and 1 for some of glTF's.")]
        public float MorphScale = 100;

        Transform[] bones;
        Renderer[] renderers;
        readonly List<SkinnedMeshRenderer> morphMeshes = new List<SkinnedMeshRenderer>();
        readonly List<int> morphShapes = new List<int>();
        readonly List<Morph> morphs = new List<Morph>();

        public SkeletonBinding Binding { get; private set; }

        void Awake()
        {
            bones = GetComponentsInChildren<Transform>(true).Where(bone => bone != transform).ToArray();
            renderers = GetComponentsInChildren<Renderer>(true);
            foreach (SkinnedMeshRenderer mesh in renderers.OfType<SkinnedMeshRenderer>().Where(each => each.sharedMesh != null))
            {
                for (int shape = 0; shape < mesh.sharedMesh.blendShapeCount; ++shape)
                {
                    morphs.Add(new Morph { Node = mesh.name, Name = mesh.sharedMesh.GetBlendShapeName(shape) });
                    morphMeshes.Add(mesh);
                    morphShapes.Add(shape);
                }
            }
            Binding = new SkeletonBinding(this);
        }

        // Late, so that what the game sent in this frame shows in it.
        void LateUpdate() => Binding.Apply(Connection != null ? Connection.Client : null, Character);

        IReadOnlyList<string> ISkeleton.Bones => bones.Select(bone => bone.name).ToArray();
        IReadOnlyList<Morph> ISkeleton.Morphs => morphs;

        void ISkeleton.SetPresent(bool present)
        {
            foreach (Renderer each in renderers) each.enabled = present;
        }

        void ISkeleton.SetRoot(WorldTransform root) => transform.SetPositionAndRotation(
            new Vector3((float)root.Position.X, (float)root.Position.Y, (float)root.Position.Z), ToUnity(root.Rotation));

        void ISkeleton.SetBone(int bone, LocalTransform local)
        {
            bones[bone].localPosition = ToUnity(local.Translation);
            bones[bone].localRotation = ToUnity(local.Rotation);
            bones[bone].localScale = ToUnity(local.Scale);
        }

        void ISkeleton.SetVisible(int bone, bool visible) => bones[bone].gameObject.SetActive(visible);

        void ISkeleton.SetMorph(int morph, float weight) =>
            morphMeshes[morph].SetBlendShapeWeight(morphShapes[morph], weight * MorphScale);

        static Vector3 ToUnity(Vec3 v) => new Vector3(v.X, v.Y, v.Z);
        static Quaternion ToUnity(Quat q) => new Quaternion(q.X, q.Y, q.Z, q.W);
    }
}
