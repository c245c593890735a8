"""Step one: reading a study's evidence from the database."""
