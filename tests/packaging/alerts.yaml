# For promtool. Posewire is scraped under a job name of the operator's choosing.
rule_files: [../../deploy/prometheus/alerts.yaml]
tests:
  - name: only a target that has served Posewire's metrics is reported down
    interval: 1m
    input_series:
      - {series: 'up{job="anim",instance="a"}', values: 1 1 0x10}
      - {series: 'posewire_ready{job="anim",instance="a"}', values: 1 1}
      - {series: 'up{job="db",instance="b"}', values: 1 1 0x10}
    alert_rule_test:
      - {alertname: PosewireDown, eval_time: 1m}
      - alertname: PosewireDown
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, job: anim, instance: a}
            exp_annotations: {summary: a does not answer.}
  - name: a room that lags for a minute is reported, and a hitch is not
    interval: 15s
    input_series:
      - {series: 'posewire_lagging_rooms{instance="a"}', values: 0 1 0 0 1x8}
    alert_rule_test:
      - {alertname: PosewireRoomLagging, eval_time: 15s}
      - alertname: PosewireRoomLagging
        eval_time: 2m30s
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations: {summary: A room on a runs slower than real time.}
