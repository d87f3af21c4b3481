"""Revenue, spend and conversions against their sources."""
