"""From operations to verdicts. It sees plain data alone, and knows nothing of syntax or of evaluation."""
