"""dbt's artifacts. Their SQL and error messages can hold data, so neither is kept."""
