"""Tables, figures and the report, drawn from stored trials alone."""
