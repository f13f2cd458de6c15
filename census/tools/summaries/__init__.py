"""What each function does, in terms of its parameters, and how those summaries add up for one tool."""
