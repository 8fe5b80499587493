groups:
  - name: posewire
    rules:
      - alert: PosewireDown
        # Any target that has served Posewire's metrics in the last day, whatever its job is called.
        expr: up == 0 and on (job, instance) present_over_time(posewire_ready[1d])
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer."
      - alert: PosewireRoomStalled
        expr: posewire_stalled_rooms > 0
        labels: {severity: critical}
        annotations:
          summary: "A room on {{ $labels.instance }} has stopped ticking."
      - alert: PosewireRoomLagging
        expr: posewire_lagging_rooms > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "A room on {{ $labels.instance }} runs slower than real time."
      - alert: PosewireTicksOverrun
        expr: rate(posewire_tick_overruns_total[5m]) / rate(posewire_tick_seconds_count[5m]) > 0.01
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Over 1% of ticks on {{ $labels.instance }} are late. It needs fewer rooms or more CPU."
      - alert: PosewireClockSlipped
        expr: increase(posewire_ticks_slipped_total[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "A room on {{ $labels.instance }} fell over a second behind."
      - alert: PosewirePacketLoss
        expr: >-
          rate(posewire_packets_lost_total[5m])
          / (rate(posewire_packets_lost_total[5m]) + rate(posewire_packets_acked_total[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Over 5% of packets from {{ $labels.instance }} are lost."
      - alert: PosewireSendFailures
        expr: rate(posewire_send_failures_total[5m]) > 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot send. Check the link and net.core.wmem_max."
      - alert: PosewireTokensRefused
        expr: rate(posewire_datagrams_rejected_total{reason=~"token_.*|history_full|server_full"}[5m]) > 5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is turning clients away: {{ $labels.reason }}."
      - alert: PosewireReloadFailed
        expr: increase(posewire_asset_reload_failures_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} still serves old assets. Its log has the reason."
      - alert: PosewireRecordingFailed
        expr: increase(posewire_recording_failures_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "A recording on {{ $labels.instance }} failed. Check its disk."
      - alert: PosewireAgonesUnreachable
        expr: rate(posewire_agones_failures_total[2m]) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot report to its Agones sidecar."
