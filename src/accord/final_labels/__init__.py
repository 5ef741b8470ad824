"""`reconcile` and `consensus`: the conflicts, people's decisions, and a label for every item."""
