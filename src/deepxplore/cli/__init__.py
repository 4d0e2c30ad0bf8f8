"""The `deepxplore` command."""
