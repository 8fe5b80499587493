# Keeps 32 places for rooms free across the fleet.
apiVersion: autoscaling.agones.dev/v1
kind: FleetAutoscaler
metadata:
  name: posewire
spec:
  fleetName: posewire
  policy:
    type: Counter
    counter:
      key: rooms
      bufferSize: 32
      minCapacity: 64
      maxCapacity: 3200
  sync:
    type: FixedInterval
    fixedInterval:
      seconds: 30
