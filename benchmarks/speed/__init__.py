"""accord beside its peers, in one run."""
