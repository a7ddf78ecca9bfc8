"""Parsed text, and the stored counts that a lexicon is made of."""
