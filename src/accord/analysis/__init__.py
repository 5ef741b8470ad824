"""Options and counts in, the parts of a result out."""
