"""Sampling and calibration, for either NumPyro model."""
