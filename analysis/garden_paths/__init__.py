"""Verdicts, contrasts and plots of garden paths."""
