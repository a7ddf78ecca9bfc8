"""Fitting the model of behaviour."""
