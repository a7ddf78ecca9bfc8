"""The three papers' results, rerun."""
