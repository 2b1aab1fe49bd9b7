# For `promtool test rules`. Each alert has a lane that must fire it beside those that must not.
rule_files:
  - ../../../tools/monitoring/alerts.yml
evaluation_interval: 1m

tests:
  - name: a server that stays away is down, and a restart is not
    interval: 1m
    input_series:
      - { series: 'up{job="headway",instance="gone"}', values: 1 0 0 0 }
      - { series: 'up{job="headway",instance="restarted"}', values: 1 1 1 0 }
    alert_rule_test:
      - eval_time: 3m
        alertname: HeadwayDown
        exp_alerts:
          - exp_labels: { severity: critical, job: headway, instance: gone }
            exp_annotations:
              summary: Headway at gone does not answer, so webhooks may be lost.

  - name: a takeover is quiet, and a lasting lack of an active node is not
    interval: 1m
    input_series:
      - { series: 'headway_node_role{job="headway",instance="a",role="active"}', values: 1 0 0 0 0 }
      - { series: 'headway_node_role{job="headway",instance="b",role="active"}', values: 0 0 1 0 0 }
    alert_rule_test:
      - { eval_time: 2m, alertname: HeadwayNoActiveNode, exp_alerts: [] }
      - eval_time: 4m
        alertname: HeadwayNoActiveNode
        exp_alerts:
          - exp_labels: { severity: critical, job: headway }
            exp_annotations:
              summary: None of Headway's nodes is active, so webhooks are being refused.

  - name: a lane has no worker only if work is ready, nothing runs, nobody claims and it is not paused
    interval: 1m
    input_series:
      - { series: 'headway_oldest_ready_seconds{lane="deserted"}', values: 60+60x10 }
      - { series: 'headway_last_claim_age_seconds{lane="deserted"}', values: 60+60x10 }
      - { series: 'headway_lane_paused{lane="deserted"}', values: 0x10 }
      - { series: 'headway_items{lane="deserted",state="processing"}', values: 0x10 }
      - { series: 'headway_oldest_ready_seconds{lane="busy"}', values: 60+60x10 }
      - { series: 'headway_last_claim_age_seconds{lane="busy"}', values: 60+60x10 }
      - { series: 'headway_lane_paused{lane="busy"}', values: 0x10 }
      - { series: 'headway_items{lane="busy",state="processing"}', values: 1x10 }
      - { series: 'headway_oldest_ready_seconds{lane="brisk"}', values: 5x10 }
      - { series: 'headway_last_claim_age_seconds{lane="brisk"}', values: 1x10 }
      - { series: 'headway_lane_paused{lane="brisk"}', values: 0x10 }
      - { series: 'headway_items{lane="brisk",state="processing"}', values: 0x10 }
      - { series: 'headway_oldest_ready_seconds{lane="paused"}', values: 60+60x10 }
      - { series: 'headway_last_claim_age_seconds{lane="paused"}', values: 60+60x10 }
      - { series: 'headway_lane_paused{lane="paused"}', values: 1x10 }
      - { series: 'headway_items{lane="paused",state="processing"}', values: 0x10 }
      - { series: 'headway_oldest_ready_seconds{lane="empty"}', values: 0x10 }
      - { series: 'headway_last_claim_age_seconds{lane="empty"}', values: 60+60x10 }
      - { series: 'headway_lane_paused{lane="empty"}', values: 0x10 }
      - { series: 'headway_items{lane="empty",state="processing"}', values: 0x10 }
    alert_rule_test:
      - { eval_time: 4m, alertname: HeadwayNoWorker, exp_alerts: [] }
      - eval_time: 6m
        alertname: HeadwayNoWorker
        exp_alerts:
          - exp_labels: { severity: critical, lane: deserted }
            exp_annotations:
              summary: Lane deserted has work ready, and no worker is asking for it.

  - name: an old backlog fires unless its lane is paused
    interval: 1m
    input_series:
      - { series: 'headway_oldest_ready_seconds{lane="slow"}', values: 0+60x30 }
      - { series: 'headway_lane_paused{lane="slow"}', values: 0x30 }
      - { series: 'headway_oldest_ready_seconds{lane="paused"}', values: 0+60x30 }
      - { series: 'headway_lane_paused{lane="paused"}', values: 1x30 }
    alert_rule_test:
      - { eval_time: 20m, alertname: HeadwayBacklogOld, exp_alerts: [] }
      - eval_time: 25m
        alertname: HeadwayBacklogOld
        exp_alerts:
          - exp_labels: { severity: warning, lane: slow }
            exp_annotations:
              summary: Work in lane slow has been ready for 25m 0s.

  - name: a bot that stays away is not taken for a missing worker
    interval: 1m
    input_series:
      - { series: 'headway_forward_outage_seconds{lane="down"}', values: 0+60x10 }
      - { series: 'headway_items{lane="down",state="pending"}', values: 2x10 }
      - { series: 'headway_items{lane="down",state="processing"}', values: 0x10 }
      - { series: 'headway_oldest_ready_seconds{lane="down"}', values: 0+60x10 }
      - { series: 'headway_last_claim_age_seconds{lane="down"}', values: 0+60x10 }
      - { series: 'headway_lane_paused{lane="down"}', values: 0x10 }
      - { series: 'headway_forward_outage_seconds{lane="unneeded"}', values: 0+60x10 }
      - { series: 'headway_items{lane="unneeded",state="pending"}', values: 0x10 }
    alert_rule_test:
      - { eval_time: 5m, alertname: HeadwayBotAway, exp_alerts: [] }
      - { eval_time: 10m, alertname: HeadwayNoWorker, exp_alerts: [] }
      - eval_time: 10m
        alertname: HeadwayBotAway
        exp_alerts:
          - exp_labels: { severity: critical, lane: down }
            exp_annotations:
              summary: The bot of lane down has been away for 10m 0s.

  - name: a pause is forgotten only if work waits behind it
    interval: 1m
    input_series:
      - { series: 'headway_lane_paused{lane="forgotten"}', values: 1x250 }
      - { series: 'headway_items{lane="forgotten",state="pending"}', values: 3x250 }
      - { series: 'headway_lane_paused{lane="unused"}', values: 1x250 }
      - { series: 'headway_items{lane="unused",state="pending"}', values: 0x250 }
    alert_rule_test:
      - { eval_time: 3h, alertname: HeadwayLaneLeftPaused, exp_alerts: [] }
      - eval_time: 4h5m
        alertname: HeadwayLaneLeftPaused
        exp_alerts:
          - exp_labels: { severity: warning, lane: forgotten }
            exp_annotations:
              summary: Lane forgotten has been paused for four hours with work waiting.

  - name: a new failure fires for a quarter of an hour, and old ones do not
    interval: 1m
    input_series:
      - { series: 'headway_failed_total{lane="failing"}', values: 0x4 1x30 }
      - { series: 'headway_failed_total{lane="mended"}', values: 7x35 }
    alert_rule_test:
      - eval_time: 6m
        alertname: HeadwayItemsFailing
        exp_alerts:
          - exp_labels: { severity: warning, lane: failing }
            exp_annotations:
              summary: Items in lane failing have failed for good.
      - { eval_time: 25m, alertname: HeadwayItemsFailing, exp_alerts: [] }

  - name: lasting refusals of work fire, and a stray one or a client's mistake does not
    interval: 1m
    input_series:
      - { series: 'headway_refusals_total{code="bad_signature"}', values: 0+1x20 }
      - { series: 'headway_refusals_total{code="too_large"}', values: 0 1x20 }
      - { series: 'headway_refusals_total{code="not_found"}', values: 0+9x20 }
    alert_rule_test:
      - eval_time: 18m
        alertname: HeadwayRefusingWork
        exp_alerts:
          - exp_labels: { severity: warning, code: bad_signature }
            exp_annotations:
              summary: Headway keeps refusing requests with bad_signature.

  - name: recovery is failing after half an hour of faults, and not after one bad pass
    interval: 1m
    input_series:
      - { series: 'headway_recovery_failing_seconds{source="a",kind="heads"}', values: 0+60x40 }
      - { series: 'headway_recovery_failing_seconds{source="b",kind="heads"}', values: 0+60x5 0x35 }
    alert_rule_test:
      - eval_time: 32m
        alertname: HeadwayRecoveryFailing
        exp_alerts:
          - exp_labels: { severity: warning, source: a, kind: heads }
            exp_annotations:
              summary: Source a cannot recover heads, so a missed webhook stays missed.

  - name: a forge takes no writes for five minutes
    interval: 1m
    input_series:
      - series: 'headway_forge_trouble_seconds{lane="posts",source="a",needs="the scope write:issue"}'
        values: 0+60x10
      - { series: 'headway_forge_trouble_seconds{lane="away",source="b"}', values: 0+60x10 }
      - { series: 'headway_forge_trouble_seconds{lane="mended",source="c"}', values: 0+60x3 stale }
    alert_rule_test:
      - eval_time: 6m
        alertname: HeadwayForgeTakesNoWrites
        exp_alerts:
          - exp_labels: { severity: warning, lane: posts, source: a, needs: "the scope write:issue" }
            exp_annotations:
              summary: Lane posts cannot write to source a. Its credentials need the scope write:issue.
          - exp_labels: { severity: warning, lane: away, source: b }
            exp_annotations:
              summary: Lane away cannot write to source b.

  - name: items are stranded unless they are moved soon
    interval: 1m
    input_series:
      - { series: 'headway_stranded_items{lane="left"}', values: 3x10 }
      - { series: 'headway_stranded_items{lane="moved"}', values: 3x2 0x8 }
    alert_rule_test:
      - eval_time: 6m
        alertname: HeadwayItemsStranded
        exp_alerts:
          - exp_labels: { severity: warning, lane: left }
            exp_annotations:
              summary: Lane left is not configured, so nothing runs its 3 items.

  - name: the store is nearly full past four fifths
    interval: 1m
    input_series:
      - { series: headway_store_used_bytes, values: 70+1x20 }
      - { series: headway_store_limit_bytes, values: 100x20 }
    alert_rule_test:
      - { eval_time: 15m, alertname: HeadwayStoreNearlyFull, exp_alerts: [] }
      - eval_time: 17m
        alertname: HeadwayStoreNearlyFull
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: The store is 87% full, and will soon refuse new work.
