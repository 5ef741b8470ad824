"""`regions`: the agreement on spans, boxes and timed events."""
