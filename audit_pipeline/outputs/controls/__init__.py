"""What the OPS rules look at, for one output at a time."""
