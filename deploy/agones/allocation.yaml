# Finds a server for the room "match-1":  kubectl create -f allocation.yaml -o yaml
# It changes no counter. The daemon sets them, and two writers would overwrite each other.
apiVersion: allocation.agones.dev/v1
kind: GameServerAllocation
spec:
  scheduling: Packed
  selectors:
    # A server in use that has a free place, or else a fresh one.
    - matchLabels:
        agones.dev/fleet: posewire
      gameServerState: Allocated
      counters:
        rooms:
          minAvailable: 1
    - matchLabels:
        agones.dev/fleet: posewire
      gameServerState: Ready
  metadata:
    annotations:
      posewire/room: match-1
