"""Cloning and reading in child processes, so that a crash or a hang costs one repository and no more."""

from resources.readers.pool import Answer, Readers, Task

__all__ = ["Answer", "Readers", "Task"]
