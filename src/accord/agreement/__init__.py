"""`analyze`, and the calls for one coefficient."""
