"""How an input may change, and what makes it one that could exist."""
