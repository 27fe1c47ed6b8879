"""Choosing a point: folds, metrics, cross-validation, information criteria and events."""
