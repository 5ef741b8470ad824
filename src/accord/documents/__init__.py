"""What a report is made of, and a renderer for each format."""
