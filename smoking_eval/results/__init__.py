"""Records, the run folder, statistics and gates. Knows nothing of any suite."""
