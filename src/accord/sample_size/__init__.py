"""`plan`: how many items or raters a study needs."""
