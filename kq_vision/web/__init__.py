"""The phone page: a thin user of the pipeline."""
