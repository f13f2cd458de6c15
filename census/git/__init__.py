"""Reading git repositories without running anything that they contain."""
