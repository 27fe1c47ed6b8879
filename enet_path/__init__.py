"""Elastic-net regularization paths."""
