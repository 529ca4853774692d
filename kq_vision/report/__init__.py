"""Results for people and programs: terminal, JSON, CSV, pictures, the blank sheet."""
