"""`judge`: whether a model can stand in for a human rater."""
