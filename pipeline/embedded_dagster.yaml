# Dagster in the embedded default: SQLite beside this file, and no call to any outside host.
telemetry:
  enabled: false
nux:
  enabled: false
# Steps report through the event log. Capturing their output too would cost two processes a run.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
concurrency:
  runs:
    max_concurrent_runs: 2
