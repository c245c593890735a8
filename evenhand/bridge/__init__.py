"""The child process that the Python library speaks to: one more thin door onto the services."""
