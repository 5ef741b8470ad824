"""Records of format 1, which hold no reading, and some figures under earlier definitions.

What such a record does not store is settled by the rules of the release that wrote it. They are
fixed: never bring them into line with `reading.guess`, or a stored record may stop verifying.
"""
