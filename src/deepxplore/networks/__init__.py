"""Models as the rest of the library sees them: the interface, and a module for each runtime."""
