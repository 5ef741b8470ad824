"""One description of each section, and thin renderers of it."""
