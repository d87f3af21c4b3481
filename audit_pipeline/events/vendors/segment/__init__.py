"""Segment and RudderStack, which load a table for each event."""
