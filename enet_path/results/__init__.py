"""The objects that users hold, and their file format."""
