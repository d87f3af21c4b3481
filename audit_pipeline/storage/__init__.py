"""Plumbing for what is kept or sent: tables that people save, the state, and HTTP."""
