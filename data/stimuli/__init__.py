"""Stimulus tables: their shapes, words, sentences and regions."""
