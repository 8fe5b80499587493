// The few parts of UnityEngine that the package's components use. It keeps them compiling and shows
// what they do with a pose. It is no evidence of how Unity behaves.
using System;
using System.Collections.Generic;
using System.Linq;

namespace UnityEngine
{
    public sealed class DefaultExecutionOrder : Attribute { public DefaultExecutionOrder(int order) { } }
    public sealed class TooltipAttribute : Attribute { public TooltipAttribute(string text) { } }

    public struct Vector3
    {
        public float x, y, z;
        public Vector3(float x, float y, float z) { this.x = x; this.y = y; this.z = z; }
    }

    public struct Quaternion
    {
        public float x, y, z, w;
        public Quaternion(float x, float y, float z, float w) { this.x = x; this.y = y; this.z = z; this.w = w; }
    }

    public sealed class GameObject
    {
        public readonly string name;
        public readonly Transform transform;
        public bool activeSelf = true;
        internal readonly List<Component> ownAndBelow = new List<Component>();
        readonly GameObject parent;

        public GameObject(string name, GameObject parent = null)
        {
            this.name = name;
            this.parent = parent;
            transform = AddComponent<Transform>();
        }

        public void SetActive(bool active) => activeSelf = active;

        public T AddComponent<T>() where T : Component, new()
        {
            var component = new T { gameObject = this };
            for (GameObject above = this; above != null; above = above.parent) above.ownAndBelow.Add(component);
            return component;
        }
    }

    public class Component
    {
        public GameObject gameObject;
        public string name => gameObject.name;
        public Transform transform => gameObject.transform;
        public T[] GetComponentsInChildren<T>(bool includeInactive) => gameObject.ownAndBelow.OfType<T>().ToArray();
    }

    public class MonoBehaviour : Component { }
    public class Renderer : Component { public bool enabled = true; }

    public sealed class Transform : Component
    {
        public Vector3 position, localPosition, localScale;
        public Quaternion rotation, localRotation;
        public void SetPositionAndRotation(Vector3 place, Quaternion turn) { position = place; rotation = turn; }
    }

    public sealed class Mesh
    {
        public readonly List<string> shapes = new List<string>();
        public int blendShapeCount => shapes.Count;
        public string GetBlendShapeName(int index) => shapes[index];
    }

    public sealed class SkinnedMeshRenderer : Renderer
    {
        public Mesh sharedMesh;
        public readonly Dictionary<int, float> weights = new Dictionary<int, float>();
        public void SetBlendShapeWeight(int index, float weight) => weights[index] = weight;
    }
}
