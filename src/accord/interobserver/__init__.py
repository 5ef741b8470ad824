"""`ioa`: behaviour analysts' interobserver agreement."""
