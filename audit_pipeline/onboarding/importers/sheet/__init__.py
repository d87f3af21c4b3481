"""A team's own sheet: what its headings mean, what its cells hold, and which rows belong to which event."""
