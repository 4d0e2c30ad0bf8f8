"""What a search found: the file, its independent verifier, exports and the gallery."""
