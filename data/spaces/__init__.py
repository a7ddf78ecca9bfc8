"""Corpora, and the co-occurrence counts of a semantic space."""
