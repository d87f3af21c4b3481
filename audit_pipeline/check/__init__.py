"""`check`: judges a few test events against the plan, with the audit's own SQL and rules."""
