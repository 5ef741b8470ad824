"""Protocols and sealed records, as they are written and read."""
