"""Not installed: synthesis, training and benchmarks. Run them from the project root."""
