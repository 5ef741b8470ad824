"""`verify` and `amend`: checks a record of any format, and corrects it."""
