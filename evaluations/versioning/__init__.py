"""Making a study's next dataset version: imports, removals and undoing them."""
