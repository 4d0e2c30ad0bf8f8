"""One module a study: models and data in, a tidy table of raw trials out."""
