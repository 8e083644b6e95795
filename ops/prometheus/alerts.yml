# Each alert has an entry in docs/runbook.md.
groups:
  - name: folioline
    rules:
      - alert: FoliolineLineDown
        expr: absent(up{job="folioline"} == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Folioline does not answer."
          runbook: docs/runbook.md#foliolinelinedown

      - alert: FoliolineDatabaseDown
        expr: max(folioline_database_up) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Folioline cannot reach its database."
          runbook: docs/runbook.md#foliolinedatabasedown

      # Longer than workers.time_limit_seconds, so that one slow job is not a stall.
      - alert: FoliolineLineStalled
        expr: |
          sum(folioline_jobs{state=~"queued|running"}) > 0
          and sum(increase(folioline_step_duration_seconds_count[5m])) == 0
        for: 30m
        labels: {severity: critical}
        annotations:
          summary: "There is work, but no job has finished for half an hour."
          runbook: docs/runbook.md#foliolinelinestalled

      # A share that hangs gives no error, only no more sweeps.
      - alert: FoliolineInboxUnreachable
        expr: |
          (max by (line) (folioline_inbox_up) == 0
            or time() - max by (line) (folioline_last_sweep_timestamp_seconds) > 1800)
          unless on (line) folioline_line_paused == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The inbox of {{ $labels.line }} cannot be listed."
          runbook: docs/runbook.md#foliolineinboxunreachable

      - alert: FoliolineNoWorkers
        expr: count(max by (step) (folioline_step_workers) == 0 and on (step) folioline_jobs) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "No worker takes {{ $value }} of the steps in use."
          runbook: docs/runbook.md#foliolinenoworkers

      # A day's scanning should be done by the next day.
      - alert: FoliolineBacklogOld
        expr: |
          max by (line, step) (folioline_oldest_job_age_seconds) > 24 * 3600
          unless on (line) folioline_line_paused == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Work for {{ $labels.step }} on {{ $labels.line }} has waited over a day."
          runbook: docs/runbook.md#foliolinebacklogold

      - alert: FoliolineJobsFailed
        expr: max by (line, step) (folioline_jobs{state="failed"}) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "Jobs of {{ $labels.step }} on {{ $labels.line }} have been set aside."
          runbook: docs/runbook.md#foliolinejobsfailed

      # More than three jobs' worth of attempts.
      - alert: FoliolineFailuresRepeating
        expr: max by (step, reason) (increase(folioline_failures_total[30m])) >= 10
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.step }} keeps failing: {{ $labels.reason }}."
          runbook: docs/runbook.md#foliolinefailuresrepeating

      - alert: FoliolineDiskLow
        expr: |
          min by (root) (folioline_disk_free_bytes / folioline_disk_size_bytes) < 0.05
          or min by (root) (folioline_disk_free_bytes) < 10e9
          or min by (root) (predict_linear(folioline_disk_free_bytes[6h], 12 * 3600)) < 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "The disk under {{ $labels.root }} is nearly full, or will be within 12 hours."
          runbook: docs/runbook.md#foliolinedisklow

      # Above the week's lowest for longer than a weekend.
      - alert: FoliolineScansToRetake
        expr: max(folioline_scans_awaiting_review) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} scans must be taken again or accepted, before their books go back to the stacks."
          runbook: docs/runbook.md#foliolinescanstoretake

      - alert: FoliolineReviewQueueGrowing
        expr: |
          label_replace(
            max(folioline_bundles_awaiting_review - min_over_time(folioline_bundles_awaiting_review[7d])) > 20,
            "queue", "bundles", "", "")
          or label_replace(
            max(folioline_impressions_awaiting_review - min_over_time(folioline_impressions_awaiting_review[7d])) > 200,
            "queue", "stamps", "", "")
        for: 3d
        labels: {severity: warning}
        annotations:
          summary: "More {{ $labels.queue }} await review than people get through."
          runbook: docs/runbook.md#foliolinereviewqueuegrowing

      # A day's mean against the fortnight's, given enough results to have a mean.
      - alert: FoliolineConfidenceDrifting
        expr: |
          max by (step) (
            increase(folioline_result_confidence_sum[14d] offset 1d)
              / increase(folioline_result_confidence_count[14d] offset 1d)
            - increase(folioline_result_confidence_sum[1d]) / increase(folioline_result_confidence_count[1d])
            and increase(folioline_result_confidence_count[1d]) >= 20
          ) > 0.1
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "Results of {{ $labels.step }} are less sure than in the two weeks before."
          runbook: docs/runbook.md#foliolineconfidencedrifting

      - alert: FoliolineWebhooksStuck
        expr: |
          max by (endpoint) (
            min_over_time(folioline_webhook_messages{state="waiting"}[1h]) > 0
            or folioline_webhook_messages{state="given_up"} > 0
          )
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The endpoint {{ $labels.endpoint }} does not take its webhooks."
          runbook: docs/runbook.md#foliolinewebhooksstuck
