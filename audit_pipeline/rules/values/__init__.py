"""Rules about the values of planned properties."""
