"""Step three: drawing the report in each format."""
