"""Traffic and its channels, ad spend, and the CRM."""
