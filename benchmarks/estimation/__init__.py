"""Estimating the bundled lexicon's `Smoothing` on sentences whose reading is known."""
