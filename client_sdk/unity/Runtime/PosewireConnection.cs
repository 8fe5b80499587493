using UnityEngine;

namespace Posewire.Unity
{
    // Owns a client, and updates it in each frame before the game's own scripts run.
    [DefaultExecutionOrder(-1000)]
    public sealed class PosewireConnection : MonoBehaviour
    {
        // Null until Connect is called.
        public Client Client { get; private set; }

        public void Connect(byte[] token, ClientOptions options = null)
        {
            Disconnect();
            Client = new Client(token, options);
        }

        public void Disconnect()
        {
            Client?.Dispose();
            Client = null;
        }

        void Update() => Client?.Update();
        void OnDestroy() => Disconnect();
    }
}
