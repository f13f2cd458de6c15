"""Zombie rules: lines that left the instruction files of an agent and came back."""
