"""Opening, watching and closing rounds in the browser."""
