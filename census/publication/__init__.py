"""What the public sees: anonymized rows, figures, the signed week and its pages."""
