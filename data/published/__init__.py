"""Published stimuli and measurements."""
