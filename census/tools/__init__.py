"""Agent tools, what they claim about changing state, and what their code does."""
