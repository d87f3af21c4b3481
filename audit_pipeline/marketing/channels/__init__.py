"""From a source, a medium and a campaign to a channel: by GA4's rules, and by the user's own."""
