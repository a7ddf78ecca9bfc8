"""Finished fits: their files, diagnostics and comparison."""
