"""What is synced onward: its builds, the tables that it reads, its controls, records and destinations."""
