"""Which outputs are neurons, what activates them, and how many have been covered."""
