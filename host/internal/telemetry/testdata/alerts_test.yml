rule_files: [../../../../deploy/alerts.yml]
tests:
  - name: two hosts report the same queues
    interval: 1m
    input_series:
      - {series: 'kiln_build_info{instance="a"}', values: 1x60}
      - {series: 'kiln_queue_dead_jobs{instance="a", tenant="t", queue="old"}', values: 7x60}
      - {series: 'kiln_queue_dead_jobs{instance="b", tenant="t", queue="old"}', values: 7x60}
      - {series: 'kiln_queue_dead_jobs{instance="a", tenant="t", queue="new"}', values: _x39 1x20}
      - {series: 'kiln_queue_dead_jobs{instance="b", tenant="t", queue="new"}', values: _x39 1x20}
      - {series: 'kiln_calls_total{tenant="t", plugin="p", trigger="job", outcome="ok"}', values: 0+90x60}
      - {series: 'kiln_calls_total{tenant="t", plugin="p", trigger="job", outcome="failed"}', values: 0x20 10+10x39}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 5m, exp_samples: []}
      - {expr: ALERTS, eval_time: 20m, exp_samples: []}
      - expr: count by (alertname, queue, plugin) (ALERTS{alertstate="firing"})
        eval_time: 45m
        exp_samples:
          - {labels: '{alertname="KilnJobsDying", queue="new"}', value: 1}
          - {labels: '{alertname="KilnCallsFailing", plugin="p"}', value: 1}
