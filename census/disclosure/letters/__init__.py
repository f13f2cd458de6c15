"""The letters to maintainers, for a person to send."""
