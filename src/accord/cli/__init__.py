"""The command line: parses a request, calls `api`, and shows the result."""
