"""Follows a reading, from a table to a study. It may refuse, but it never guesses."""
