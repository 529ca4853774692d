"""Tools for developers: simulated photos, training, measuring and checks.

They aren't installed with the scanner. Run them from the project's root, as `python -m tools.NAME`.
"""
