"""What the user writes: audit.yaml and the tracking plan; and the dates of an audit."""
