# Prometheus alert rules for Headway. docs/monitoring.md says what to do about each.
groups:
  - name: headway
    rules:
      - alert: HeadwayDown
        expr: up{job="headway"} == 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: Headway at {{ $labels.instance }} does not answer, so webhooks may be lost.

      - alert: HeadwayNoActiveNode
        expr: sum by (job) (headway_node_role{role="active"}) == 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: None of Headway's nodes is active, so webhooks are being refused.

      - alert: HeadwayNoWorker
        # A worker that is busy holds an item, and one that is idle keeps claiming.
        expr: |
          headway_oldest_ready_seconds > 0
            and headway_last_claim_age_seconds > 120
            and headway_lane_paused == 0
            and ignoring (state) headway_items{state="processing"} == 0
            unless headway_forward_outage_seconds > 0
        for: 3m
        labels:
          severity: critical
        annotations:
          summary: Lane {{ $labels.lane }} has work ready, and no worker is asking for it.

      - alert: HeadwayBotAway
        expr: headway_forward_outage_seconds > 300 and ignoring (state) headway_items{state="pending"} > 0
        labels:
          severity: critical
        annotations:
          summary: The bot of lane {{ $labels.lane }} has been away for {{ $value | humanizeDuration }}.

      - alert: HeadwayForgeTakesNoWrites
        expr: headway_forge_trouble_seconds > 300
        labels:
          severity: warning
        annotations:
          summary: >-
            Lane {{ $labels.lane }} cannot write to source {{ $labels.source }}.
            {{- if $labels.needs }} Its credentials need {{ $labels.needs }}.{{ end }}

      - alert: HeadwayBacklogOld
        expr: headway_oldest_ready_seconds > 900 and headway_lane_paused == 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Work in lane {{ $labels.lane }} has been ready for {{ $value | humanizeDuration }}.

      - alert: HeadwayLaneLeftPaused
        expr: headway_lane_paused == 1 and ignoring (state) headway_items{state="pending"} > 0
        for: 4h
        labels:
          severity: warning
        annotations:
          summary: Lane {{ $labels.lane }} has been paused for four hours with work waiting.

      - alert: HeadwayItemsFailing
        expr: increase(headway_failed_total[15m]) > 0
        labels:
          severity: warning
        annotations:
          summary: Items in lane {{ $labels.lane }} have failed for good.

      - alert: HeadwayRefusingWork
        # Anyone can send a bad signature, so only a lasting run of them counts.
        expr: increase(headway_refusals_total{code=~"bad_signature|too_large|unavailable|store_full"}[10m]) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Headway keeps refusing requests with {{ $labels.code }}.

      - alert: HeadwayRecoveryFailing
        expr: headway_recovery_failing_seconds > 1800
        labels:
          severity: warning
        annotations:
          summary: Source {{ $labels.source }} cannot recover {{ $labels.kind }}, so a missed webhook stays missed.

      - alert: HeadwayItemsStranded
        expr: headway_stranded_items > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Lane {{ $labels.lane }} is not configured, so nothing runs its {{ $value }} items.

      - alert: HeadwayStoreNearlyFull
        expr: headway_store_used_bytes / headway_store_limit_bytes > 0.8
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: The store is {{ $value | humanizePercentage }} full, and will soon refuse new work.
