# `page` reaches the operator, and `notice` is only shown. Each alert has an entry in
# docs/runbook.md. A spent budget and a classifier scaled to zero are normal, and raise nothing.
groups:
  - name: placescout
    rules:
      - alert: CrawlerDown
        expr: absent(up{job="crawler"} == 1)
        for: 15m
        labels:
          severity: page
        annotations:
          summary: No crawler has answered for 15 minutes.
          runbook: docs/runbook.md#crawlerdown

      # After a long stop the gauges are old until the first tick ends, up to 27 minutes later.
      - alert: SurveysStalled
        expr: |
          time() - max(crawler_last_tick_timestamp_seconds) > 3600
          or
          time() - max(crawler_oldest_timestamp_seconds{of="survey"})
            > 2 * max(crawler_interval_seconds{of="survey"}) + 3600
          or
          max(max_over_time(placescout_ready{service="crawler"}[6h])) == 0
        for: 45m
        labels:
          severity: page
        annotations:
          summary: Ticks fail or do not end, or surveys are far behind their interval.
          runbook: docs/runbook.md#surveysstalled

      - alert: GoogleKeyRejected
        expr: max(google_key_rejected) == 1
        for: 5m
        labels:
          severity: page
        annotations:
          summary: Google rejects the API key.
          runbook: docs/runbook.md#googlekeyrejected

      # A long queue that is being worked off is no fault.
      - alert: OldMessages
        expr: |
          max(crawler_last_tick_timestamp_seconds)
            - max(crawler_oldest_timestamp_seconds{of="queued_photo"}) > 2 * 3600
          unless
          sum(increase(worker_messages_total{service="classifier", outcome="completed"}[30m])) > 0
        for: 30m
        labels:
          severity: page
        annotations:
          summary: Photos have been queued for over two hours, and none is being finished.
          runbook: docs/runbook.md#oldmessages

      - alert: MassVanishing
        expr: max(crawler_vanished_shops) > 0
        labels:
          severity: page
        annotations:
          summary: "{{ $value }} shops vanished from search at once; refreshes and merges are on hold."
          runbook: docs/runbook.md#massvanishing

      - alert: ServiceUnready
        expr: max by (service) (placescout_ready) == 0
        for: 1h
        labels:
          severity: notice
        annotations:
          summary: The {{ $labels.service }} has reported a problem for an hour.
          runbook: docs/runbook.md#serviceunready

      - alert: DeadLetters
        expr: max(crawler_dead_letters) > 0
        labels:
          severity: notice
        annotations:
          summary: "{{ $value }} photos have failed for good."
          runbook: docs/runbook.md#deadletters
