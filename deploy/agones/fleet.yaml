# First:
#   kubectl create configmap posewire --from-file=posewired.toml
#   kubectl create secret generic posewire --from-file=key=posewire.key \
#       --from-file=admin-secret=admin.secret
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: posewire
spec:
  replicas: 2
  scheduling: Packed
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 25%
  # An update marks the old servers that are in use. They get no more rooms, and exit once empty.
  allocationOverflow:
    labels:
      posewire/outdated: "true"
  template:
    metadata:
      labels:
        posewire/outdated: "false"
    spec:
      ports:
        - name: posewire
          portPolicy: Dynamic
          containerPort: 40000
          protocol: UDP
      health:
        initialDelaySeconds: 30 # Heartbeats begin once the assets are loaded.
        periodSeconds: 5
        failureThreshold: 3
      counters:
        rooms:
          count: 0
          capacity: 32
        players:
          count: 0
          capacity: 16384
      eviction:
        safe: Never
      template:
        metadata:
          labels:
            app.kubernetes.io/name: posewire
          annotations:
            prometheus.io/scrape: "true"
            prometheus.io/port: "40080"
        spec:
          terminationGracePeriodSeconds: 60
          containers:
            - name: posewired
              image: posewired:0.1.0 # Yours: deploy/Dockerfile's, with your assets added.
              args: [--config, /etc/posewire/posewired.toml]
              resources:
                requests:
                  cpu: "1"
                  memory: 1Gi
                limits:
                  memory: 2Gi
              securityContext:
                runAsNonRoot: true
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities:
                  drop: [ALL]
                seccompProfile:
                  type: RuntimeDefault
              volumeMounts:
                - name: settings
                  mountPath: /etc/posewire
                  readOnly: true
                - name: secrets
                  mountPath: /run/secrets/posewire
                  readOnly: true
          volumes:
            - name: settings
              configMap:
                name: posewire
            - name: secrets
              secret:
                secretName: posewire
