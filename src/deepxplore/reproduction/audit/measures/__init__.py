"""Every number that a table or a claim needs, computed from stored trials."""
