"""Training and calibration of the two networks."""
