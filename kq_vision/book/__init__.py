"""The scorebook: one SQLite file that holds all that the scanner remembers.

This package only stores and loads, and all SQL is here. What a change means for a game is worked
out in `actions`. Start with `scorebook.py`, which opens the file, and `schema.py`, which lists its
tables.
"""
