"""What was observed: files, tokens, counts and their formats."""
