"""Readers, which turn 36 patches into chances."""
