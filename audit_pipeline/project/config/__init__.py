"""audit.yaml: one module per section, and the loader that reports every mistake at once."""
