"""From files to upright pixels and the time of a photo."""
