"""Follows a reading on Polars LazyFrames, DuckDB relations and Spark frames."""
