"""The command line: parses a request, calls the library, and shows the result."""
