"""Limits, progress, messages and the machine."""
