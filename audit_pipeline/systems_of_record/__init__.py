"""What really happened, to compare events with: Stripe's tables, or the user's own query."""
