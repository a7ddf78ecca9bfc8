"""The exact prefix parser."""
