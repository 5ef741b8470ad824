"""`worksheet`: the free-marginal worksheet under a frozen protocol."""
