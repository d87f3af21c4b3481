"""Where an output is sent: a command, a webhook, Hightouch or Census."""
