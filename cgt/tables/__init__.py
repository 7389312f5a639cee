"""Shards, their storage and their scheduling."""
