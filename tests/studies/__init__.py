"""Synthetic studies that several test files share."""
