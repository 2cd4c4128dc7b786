# For `promtool test rules`. Time starts at 0, so `0+60xN` is a timestamp that keeps up with it.
rule_files: [../../deploy/prometheus/alerts.yml]
evaluation_interval: 1m

tests:
  - name: a spent budget and no classifier raise nothing
    interval: 1m
    input_series:
      - &crawler-up {series: 'up{job="crawler"}', values: 1+0x900}
      - {series: 'up{job="classifier"}', values: 1+0x10 stale}
      - {series: 'crawler_last_tick_timestamp_seconds', values: 0+60x900}
      - {series: 'crawler_interval_seconds{of="survey"}', values: 21600+0x900}
      - {series: 'crawler_oldest_timestamp_seconds{of="survey"}', values: 0+60x900}
      - {series: 'crawler_oldest_timestamp_seconds{of="queued_photo"}', values: 0+60x900}
      - {series: 'crawler_oldest_timestamp_seconds{of="fetch"}', values: 0+0x900}
      - {series: 'crawler_unbought_ids', values: 500+0x900}
      - {series: 'ledger_dollars{kind="billed"}', values: 10+0x900}
      - {series: 'ledger_dollars{kind="budget"}', values: 10+0x900}
      - {series: 'placescout_ready{service="crawler"}', values: 1+0x900}
      - {series: 'google_key_rejected', values: 0+0x900}
      - {series: 'crawler_vanished_shops', values: 0+0x900}
      - {series: 'crawler_dead_letters', values: 0+0x900}
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 15h
        exp_samples: []

  - name: a restart of the crawler passes, and its absence pages
    interval: 1m
    input_series:
      - {series: 'up{job="crawler"}', values: 1 0+0x5 1+0x20 stale}
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 7m
        exp_samples: []
      - expr: ALERTS{alertstate="firing"}
        eval_time: 40m
        exp_samples: []
      - expr: ALERTS{alertstate="firing"}
        eval_time: 45m
        exp_samples:
          - labels: 'ALERTS{alertstate="firing", alertname="CrawlerDown", severity="page"}'
            value: 1

  - name: ticks that stop ending page
    interval: 1m
    input_series:
      - *crawler-up
      - {series: 'crawler_last_tick_timestamp_seconds', values: 0+0x200}
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 100m
        exp_samples: []
      - expr: ALERTS{alertstate="firing"}
        eval_time: 110m
        exp_samples:
          - labels: 'ALERTS{alertstate="firing", alertname="SurveysStalled", severity="page"}'
            value: 1

  - name: a long first tick after a restart does not
    interval: 1m
    input_series:
      - *crawler-up
      - {series: 'crawler_last_tick_timestamp_seconds', values: 0+60x200 0+0x27 13740+60x60}
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 228m
        exp_samples: []
      - expr: ALERTS{alertstate="firing"}
        eval_time: 260m
        exp_samples: []

  - name: a survey that is two intervals old pages although ticks end
    interval: 1m
    input_series:
      - *crawler-up
      - {series: 'crawler_last_tick_timestamp_seconds', values: 0+60x900}
      - {series: 'crawler_interval_seconds{of="survey"}', values: 21600+0x900}
      - {series: 'crawler_oldest_timestamp_seconds{of="survey"}', values: 0+0x900}
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 13h
        exp_samples: []
      - expr: ALERTS{alertstate="firing"}
        eval_time: 14h
        exp_samples:
          - labels: 'ALERTS{alertstate="firing", alertname="SurveysStalled", severity="page"}'
            value: 1

  - name: ticks that have failed for six hours page
    interval: 1m
    input_series:
      - *crawler-up
      - {series: 'placescout_ready{service="crawler"}', values: 1+0x60 0+0x500}
    promql_expr_test:
      - expr: ALERTS{alertstate="firing", severity="page"}
        eval_time: 7h
        exp_samples: []
      - expr: ALERTS{alertstate="firing", severity="page"}
        eval_time: 8h
        exp_samples:
          - labels: 'ALERTS{alertstate="firing", alertname="SurveysStalled", severity="page"}'
            value: 1

  - name: surveys that a day quota has stretched are not late
    interval: 1m
    input_series:
      - *crawler-up
      - {series: 'crawler_last_tick_timestamp_seconds', values: 0+60x900}
      - {series: 'crawler_interval_seconds{of="survey"}', values: 172800+0x900}
      - {series: 'crawler_oldest_timestamp_seconds{of="survey"}', values: 0+0x900}
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 14h
        exp_samples: []

  - name: a key that one process sees rejected pages until it works again
    interval: 1m
    input_series:
      - *crawler-up
      - {series: 'google_key_rejected{job="crawler"}', values: 0+0x30}
      - {series: 'google_key_rejected{job="classifier"}', values: 1+0x20 0+0x9}
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 3m
        exp_samples: []
      - expr: ALERTS{alertstate="firing"}
        eval_time: 10m
        exp_samples:
          - labels: 'ALERTS{alertstate="firing", alertname="GoogleKeyRejected", severity="page"}'
            value: 1
      - expr: ALERTS{alertstate="firing"}
        eval_time: 25m
        exp_samples: []

  - name: old photos that no classifier takes page
    interval: 1m
    input_series:
      - *crawler-up
      - {series: 'crawler_last_tick_timestamp_seconds', values: 0+60x900}
      - {series: 'crawler_oldest_timestamp_seconds{of="queued_photo"}', values: 0+0x200}
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 140m
        exp_samples: []
      - expr: ALERTS{alertstate="firing"}
        eval_time: 160m
        exp_samples:
          - labels: 'ALERTS{alertstate="firing", alertname="OldMessages", severity="page"}'
            value: 1

  - name: old photos page only once the classifier stops finishing any
    interval: 1m
    input_series:
      - *crawler-up
      - {series: 'crawler_last_tick_timestamp_seconds', values: 0+60x900}
      - {series: 'crawler_oldest_timestamp_seconds{of="queued_photo"}', values: 0+0x400}
      - {series: 'worker_messages_total{service="classifier", outcome="completed"}', values: 0+100x240 24000+0x160}
      - {series: 'worker_messages_total{service="classifier", outcome="postponed"}', values: 0+1x400}
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 4h
        exp_samples: []
      - expr: ALERTS{alertstate="firing"}
        eval_time: 6h
        exp_samples:
          - labels: 'ALERTS{alertstate="firing", alertname="OldMessages", severity="page"}'
            value: 1

  - name: mass vanishing pages at once
    interval: 1m
    input_series:
      - *crawler-up
      - {series: 'crawler_vanished_shops', values: 0+0x5 80+0x5}
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 5m
        exp_samples: []
      - expr: ALERTS{alertstate="firing"}
        eval_time: 7m
        exp_samples:
          - labels: 'ALERTS{alertstate="firing", alertname="MassVanishing", severity="page"}'
            value: 1

  - name: a lasting problem is a notice
    interval: 1m
    input_series:
      - *crawler-up
      - {series: 'placescout_ready{service="classifier"}', values: 0+0x90}
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 30m
        exp_samples: []
      - expr: ALERTS{alertstate="firing"}
        eval_time: 70m
        exp_samples:
          - labels: 'ALERTS{alertstate="firing", alertname="ServiceUnready", service="classifier", severity="notice"}'
            value: 1

  - name: dead letters are a notice
    interval: 1m
    input_series:
      - *crawler-up
      - {series: 'crawler_dead_letters', values: 2+0x5}
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 2m
        exp_samples:
          - labels: 'ALERTS{alertstate="firing", alertname="DeadLetters", severity="notice"}'
            value: 1
