"""Choosing a point on one path: information criteria, searches and events."""
