"""Refitting on samples of the rows: cross-validation, and the methods built on it."""
