"""Reads each day of a tool once, stores its aggregates, and merges them for a period."""
