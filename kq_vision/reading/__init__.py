"""From files to evidence: one photo's job, the workers for many, and the picture that is kept."""
