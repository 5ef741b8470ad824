"""Files, frames and arrays as tables. Nothing here decides what a column means."""
