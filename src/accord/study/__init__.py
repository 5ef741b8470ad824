"""Protocols, the worksheet and its controls, and records."""
