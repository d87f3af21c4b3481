"""A tool's events: the vendors' exports, the inventory and its stored days."""
