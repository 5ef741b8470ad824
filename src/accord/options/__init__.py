"""Each option, declared once, for the library, the command line, the page and records."""
