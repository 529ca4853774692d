"""Simulated sheets and photos, for training, samples and tests."""
