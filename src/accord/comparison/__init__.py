"""`compare`: rounds or groups side by side."""
