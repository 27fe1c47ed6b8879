"""Least squares, one point after another: coordinate descent and an updated Cholesky factor."""
