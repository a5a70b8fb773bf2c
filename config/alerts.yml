# Alert rules for Prometheus. They expect the job to be named atoll.
groups:
  - name: atoll-server
    rules:
      - alert: AtollDown
        expr: up{job="atoll"} == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "Atoll at {{ $labels.instance }} cannot be scraped"
          description: "If the server is down, so is every program in it."

      - alert: AtollIsolatesNearLimit
        expr: sum without (state) (atoll_isolates{state=~"starting|running"}) / atoll_isolates_max > 0.9
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Atoll at {{ $labels.instance }} is at {{ $value | humanizePercentage }} of max_isolates"
          description: "At the limit, loads are refused with 503."

      - alert: AtollMemoryNearLimit
        expr: atoll_memory_used_bytes / atoll_memory_max_bytes > 0.8
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Atoll at {{ $labels.instance }} is at {{ $value | humanizePercentage }} of max_memory_bytes"
          description: "At the limit, loads are refused with 503."

      - alert: AtollHistoryUnwritable
        expr: atoll_store_up == 0
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "Atoll at {{ $labels.instance }} cannot write its database"
          description: "Programs keep running. /healthz and the log give the cause."

      - alert: AtollHibernationFailing
        expr: >-
          (increase(atoll_hibernation_failures_total[15m]) and atoll_hibernation_disk_max_bytes > 0) > 0
        for: 20m
        labels: { severity: warning }
        annotations:
          summary: "Atoll at {{ $labels.instance }} keeps failing to hibernate idle isolates"
          description: "They stay in memory. The log says whether the disk or hibernation_bytes has refused."

      - alert: AtollOutputDropped
        expr: increase(atoll_log_output_dropped_bytes_total[15m]) > 0
        labels: { severity: warning }
        annotations:
          summary: "Atoll at {{ $labels.instance }} has lost output"
          description: "log_output was too slow, or could not be written."

      - alert: AtollRolledBack
        expr: increase(atoll_rollbacks_total[15m]) > 0
        labels: { severity: warning }
        annotations:
          summary: "Atoll at {{ $labels.instance }} has rolled a new version back"
          description: "The server's log names it, and says why."

      - alert: AtollRecordsDropped
        expr: increase(atoll_store_dropped_records_total[15m]) > 0
        labels: { severity: info }
        annotations:
          summary: "Atoll at {{ $labels.instance }} has lost class timings"
          description: "More than max_pending_bytes waited to be written."

      - alert: AtollRequestsRefused
        expr: rate(atoll_http_responses_total{code="5xx"}[5m]) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "Atoll at {{ $labels.instance }} keeps answering with 5xx"
          description: "The detail of each answer names the limit that was reached."

  - name: atoll-isolates
    rules:
      - alert: AtollIsolateDown
        expr: atoll_isolate_supervised - atoll_isolate_up > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.isolate }} should be running and is not"
          description: "`atoll inspect` gives the reason, and `atoll logs` its last output."

      - alert: AtollIsolateDeadlocked
        expr: jvm_threads_deadlocked{job="atoll"} > 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.isolate }} has a deadlock"
          description: "`atoll threads` shows who waits for whom."

      - alert: AtollIsolateRestarting
        expr: increase(atoll_isolate_restarts_total[15m]) > 3
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.isolate }} keeps restarting"
          description: "`atoll ps --all` lists its earlier runs."

      - alert: AtollHeapNearlyFull
        expr: >-
          min_over_time(jvm_memory_used_bytes{job="atoll", area="heap"}[5m])
          / jvm_memory_max_bytes{job="atoll", area="heap"} > 0.85
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "The heap of {{ $labels.isolate }} stays {{ $value | humanizePercentage }} full"
          description: "The dashboard's Heap tab shows what fills it."

      - alert: AtollTimeInCollections
        expr: sum without (gc) (rate(jvm_gc_collection_seconds_sum{job="atoll"}[5m])) > 0.2
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.isolate }} is paused for collections {{ $value | humanizePercentage }} of the time"
          description: "Its heap limit may be too small."
