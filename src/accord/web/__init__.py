"""The local calculator: parses a request, calls `api`, and shows the result."""
