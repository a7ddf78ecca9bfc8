"""The command line. Each command forwards to the Python function of the same name."""
