"""What a search climbs, with its gradient: for any models, and traced as one for Keras."""
