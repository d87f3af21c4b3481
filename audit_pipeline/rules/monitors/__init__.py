"""Rules that compare a day with the days before it."""
