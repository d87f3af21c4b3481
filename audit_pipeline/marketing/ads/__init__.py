"""Ad platforms: their connectors' tables and downloaded reports, and how spend joins to traffic."""
