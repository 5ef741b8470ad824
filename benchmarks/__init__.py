"""Speed and coverage studies. docs/performance.md and docs/intervals.md hold their results."""
