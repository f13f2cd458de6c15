# Dagster in production. Put this file, or a link to it, in DAGSTER_HOME, and set DAGSTER_PG_URL.
storage:
  postgres:
    postgres_url:
      env: DAGSTER_PG_URL

concurrency:
  runs:
    # Weeks take two of the four places at most, so that taking a name down never waits for a backfill.
    max_concurrent_runs: 4
    tag_concurrency_limits:
      - key: dagster/partition
        limit: 2
      - key: dagster/partition
        value:
          applyLimitPerUniqueValue: true
        limit: 1

# A retry goes on from the step that failed. A withheld week turns its own retries off.
run_retries:
  enabled: true
  max_retries: 2

run_monitoring:
  enabled: true
  max_runtime_seconds: 21600
  poll_interval_seconds: 10

retention:
  sensor:
    purge_after_days: 14

# Steps report through the event log, which holds no repository's name. Their output is not kept.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager

# Without these two, the UI loads a script and a page from dagster.io.
telemetry:
  enabled: false
nux:
  enabled: false
