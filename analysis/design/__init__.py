"""Choosing stimuli for priming and word-learning experiments."""
