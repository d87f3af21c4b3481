"""One run over a project: its connections, its queries, and the evidence that rules ask for."""
