"""A descriptor for each event tool: its own names, how its export is recognized, and where its fields are."""
