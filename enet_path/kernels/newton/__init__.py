"""Proximal Newton steps for any loss and penalty, on eight points at once."""
