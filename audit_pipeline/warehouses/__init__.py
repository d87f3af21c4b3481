"""Renders a statement and runs it. engines.py describes each warehouse. Knows no vendor and no rule."""
