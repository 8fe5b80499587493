// usage: SceneTest.exe TOKEN, as a guest of one_visit_server. It calls the components as Unity would.
using System;
using System.Reflection;
using System.Threading;
using Posewire;
using Posewire.Unity;
using UnityEngine;

static class SceneTest
{
    static void Send(MonoBehaviour script, string message) =>
        script.GetType().GetMethod(message, BindingFlags.Instance | BindingFlags.NonPublic).Invoke(script, null);

    static void Expect(bool holds, string what)
    {
        if (!holds) throw new Exception("expected: " + what);
    }

    static void Main(string[] args)
    {
        var connection = new GameObject("Network").AddComponent<PosewireConnection>();
        var model = new GameObject("Player");
        var hips = new GameObject("Hips", model);
        var mesh = new GameObject("Body", model).AddComponent<SkinnedMeshRenderer>();
        var character = model.AddComponent<PosewireCharacter>();
        character.Connection = connection;
        character.Character = "hero";
        Send(character, "Awake");
        Send(character, "LateUpdate");
        Expect(!mesh.enabled, "no model before there is a character");

        connection.Connect(Tokens.FromText(args[0]));
        for (int frame = 0, shown = 0; frame < 3000 && shown < 60; ++frame)
        {
            Thread.Sleep(16);
            Send(connection, "Update");
            Send(character, "LateUpdate");
            if (mesh.enabled && ++shown % 30 == 0) Console.WriteLine($"  the model is at {model.transform.position.z:F2}");
        }
        Expect(mesh.enabled && hips.transform.localPosition.y > 0.5f && hips.transform.localScale.y == 1, "a standing hero");

        Send(connection, "OnDestroy");
        Send(character, "LateUpdate");
        Expect(!mesh.enabled, "no model once the connection is gone");
    }
}
