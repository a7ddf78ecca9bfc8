"""The pgmpy networks that weigh an ambiguity's readings."""
