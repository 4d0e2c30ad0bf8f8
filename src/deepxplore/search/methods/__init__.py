"""The `Method` interface, and a module for each method."""
