"""Sources, checksums and one loader a dataset."""
