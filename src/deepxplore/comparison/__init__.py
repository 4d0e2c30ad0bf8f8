"""Whether a new model is worse than an old one, and where."""
