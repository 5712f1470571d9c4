# Prometheus rules for Kiln. They expect a scrape job named "kiln", and name tenants if that has an
# operator's token. Every host reports the same gauges of the store, so those rules take the greatest.
groups:
  - name: kiln-hosts
    rules:
      - alert: KilnHostDown
        expr: up{job="kiln"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer its scrapes."
          description: Check that the host runs, and that the scraper's token is still valid.

      - alert: KilnStoreDown
        expr: kiln_store_up == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot reach the store."
          description: Jobs wait, and requests that need the store get 503. Run `kiln doctor`.

      - alert: KilnStoreErrors
        expr: sum by (instance, primitive, code) (rate(kiln_store_errors_total[5m])) > 0.1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Operations of {{ $labels.primitive }} fail as {{ $labels.code }} on {{ $labels.instance }}."
          description: Read the host's log, and run `kiln doctor`.

      - alert: KilnShedding
        expr: sum by (instance) (rate(kiln_refusals_total{reason="capacity"}[5m])) > 0.1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} turns requests away because it is full."
          description: Add a host, or raise --memory-budget, or --max-requests if it is set. `kiln usage` shows who is busy.

      - alert: KilnMemoryBudgetFull
        expr: avg_over_time(kiln_memory_waiting_calls[5m]) >= 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Calls wait for memory on {{ $labels.instance }}."
          description: Raise --memory-budget, or add a host.

      - alert: KilnMemoryShedding
        expr: rate(kiln_memory_shed_calls_total[5m]) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} stops calls to free memory."
          description: They are those of tenants over their share. Raise --memory-budget, or add a host.

      - alert: KilnJobsStalled
        expr: kiln_jobs_stalled_seconds > 120
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has jobs to do, and has finished none for {{ $value | humanizeDuration }}."
          description: The host's log and `kiln doctor` say what is in the way.

      - alert: KilnSchedulerLate
        expr: max by (job) (kiln_scheduler_lag_seconds) > 60
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Schedules are {{ $value | humanizeDuration }} late."
          description: No host is firing them. Read the hosts' logs, and run `kiln doctor`.

      - alert: KilnGaugesStale
        expr: kiln_survey_age_seconds > 600
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has not read the gauges of {{ $labels.subject }} for {{ $value | humanizeDuration }}."
          description: Their alerts are blind meanwhile. The store is slow, or away.

      - alert: KilnExportFailing
        expr: increase(kiln_export_failures_total[10m]) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The collector does not take the {{ $labels.signal }} of {{ $labels.instance }}."
          description: They are dropped. The host's log has the error.

  - name: kiln-tenants
    rules:
      - alert: KilnCallsFailing
        expr: |
          sum by (tenant, plugin, trigger) (rate(kiln_calls_total{outcome=~"failed|timeout"}[5m]))
            / sum by (tenant, plugin, trigger) (rate(kiln_calls_total[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the {{ $labels.trigger }} calls of {{ $labels.tenant }}/{{ $labels.plugin }} fail."
          description: "`kiln logs --level error` says why. After a deploy, `kiln plugin rollback` undoes it."

      - alert: KilnRequestsSlow
        expr: histogram_quantile(0.99, sum by (tenant, plugin, le) (rate(kiln_call_duration_seconds_bucket{trigger="http"}[5m]))) > 2.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "One request in a hundred to {{ $labels.tenant }}/{{ $labels.plugin }} takes {{ $value | humanizeDuration }}."
          description: A trace shows where the time goes. Exempt plugins that stream their responses.

      - alert: KilnTenantThrottled
        expr: sum by (tenant) (rate(kiln_refusals_total{reason="quota"}[5m])) > 0.1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Tenant {{ $labels.tenant }} is at a quota."
          description: "`kiln tenant show` has its quotas, and `kiln usage` what it has used."

      - alert: KilnQueueStuck
        expr: max by (tenant, queue) (kiln_queue_oldest_age_seconds) > 300
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "A job in {{ $labels.tenant }}/{{ $labels.queue }} has waited {{ $value | humanizeDuration }}."
          description: The queue has no consumer, or is behind. `kiln doctor` tells which.

      - alert: KilnJobsDying
        expr: |
          max by (tenant, queue) (kiln_queue_dead_jobs)
            > (max by (tenant, queue) (min_over_time(kiln_queue_dead_jobs[15m] offset 15m)) or 0 * max by (tenant, queue) (kiln_queue_dead_jobs))
          and on () max(kiln_build_info offset 15m)
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.tenant }}/{{ $labels.queue }} has new dead jobs, and {{ $value }} in all."
          description: "`kiln job show` has a job's errors. Redrive the jobs once the cause is gone."

      - alert: KilnStreamPaused
        expr: max by (tenant, stream, group) (kiln_stream_paused_partitions) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Group {{ $labels.group }} is paused on {{ $value }} partitions of {{ $labels.tenant }}/{{ $labels.stream }}."
          description: "`kiln stream lag` has the reason, and `kiln stream resume` goes on."

      - alert: KilnStreamFallingBehind
        expr: |
          max by (tenant, stream, group) (kiln_stream_lag_records) > 1000
            and max by (tenant, stream, group) (deriv(kiln_stream_lag_records[10m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Group {{ $labels.group }} is {{ $value }} records behind in {{ $labels.tenant }}/{{ $labels.stream }}, and not catching up."
          description: Its handler is too slow, or it has no consumer.

      - alert: KilnStreamUnreadable
        expr: max by (tenant, stream) (kiln_stream_unreadable) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The lag of {{ $labels.tenant }}/{{ $labels.stream }} cannot be read."
          description: Check its Redis or Kafka.

      - alert: KilnOutboxStuck
        expr: |
          max by (tenant, source) (kiln_outbox_oldest_age_seconds) > 300
            or max by (tenant, source) (kiln_outbox_failed_rows) > 0
            or max by (tenant, source) (kiln_outbox_unreadable) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "An outbox of {{ $labels.tenant }} is not being emptied."
          description: "`kiln outbox status` lists the rows that failed."

      - alert: KilnLogsDropped
        expr: sum by (tenant) (rate(kiln_logs_dropped_total[5m])) > 0
        for: 15m
        labels: {severity: info}
        annotations:
          summary: "Log entries of {{ $labels.tenant }} are being dropped."
          description: It logs more than its quota allows, or than the store takes.
