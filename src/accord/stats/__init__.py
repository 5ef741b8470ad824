"""Counts to numbers. No input, no output, no frames."""
