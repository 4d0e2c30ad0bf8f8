"""The batched search for inputs on which models disagree."""
