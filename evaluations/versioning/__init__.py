"""A study's dataset versions: imports, removals, undoing them, and what differs between two."""
