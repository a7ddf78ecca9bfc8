"""Fitting the model of text."""
