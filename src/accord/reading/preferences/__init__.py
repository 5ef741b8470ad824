"""Choices between two things, and rankings of several, as ratings of unordered pairs."""
