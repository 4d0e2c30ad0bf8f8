"""The fifteen models: one module a family, and their training."""
