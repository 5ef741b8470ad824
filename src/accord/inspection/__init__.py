"""`read` and `codebook`: a study as it was read, before any analysis."""
