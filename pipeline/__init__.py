"""Entry points: the Dagster definitions, the settings and the command line."""
