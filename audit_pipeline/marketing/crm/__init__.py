"""HubSpot and Salesforce: their tables, and where their contacts and deals came from."""
