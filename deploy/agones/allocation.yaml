# Finds a server for the room "match-1":  kubectl create -f allocation.yaml -o yaml
# It counts the room at once, so that a burst cannot overfill a server. The daemon then corrects it.
apiVersion: allocation.agones.dev/v1
kind: GameServerAllocation
spec:
  scheduling: Packed
  selectors:
    # A server in use that has a free place, or else a fresh one.
    - matchLabels:
        agones.dev/fleet: posewire
        posewire/outdated: "false"
      gameServerState: Allocated
      counters:
        rooms:
          minAvailable: 1
    - matchLabels:
        agones.dev/fleet: posewire
      gameServerState: Ready
  counters:
    rooms:
      action: Increment
      amount: 1
  metadata:
    annotations:
      posewire/room: match-1
