"""The tracking plan and the other files that say what to expect: reference counts and GA4's definitions."""
