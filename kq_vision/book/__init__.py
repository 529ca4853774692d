"""The scorebook: one SQLite file with all that is kept, and every edit and query on it."""
