"""The private record of findings: its signed events, and the entries that they come to."""
