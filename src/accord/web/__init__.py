"""The local calculator: parses a request, calls the library, and shows the result."""
