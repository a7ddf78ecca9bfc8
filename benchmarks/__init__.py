"""Accuracy and speed beside peers. Run from the repository root: python -m benchmarks.NAME."""
