"""What outlives a run: atomic files, records and locks, in a folder or an object store."""
