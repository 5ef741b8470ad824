"""Files, arrays, frames, exports and engines, turned into `Ratings`."""
