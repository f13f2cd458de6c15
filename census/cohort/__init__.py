"""Who is measured: the frame, candidates, eligibility and selection."""
