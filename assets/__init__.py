"""The Dagster graph: thin assets and checks that call the library and report counts."""
