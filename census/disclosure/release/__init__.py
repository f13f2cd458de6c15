"""The survey's gate, and what is published of a finding after it: its name, its news and its correction."""
