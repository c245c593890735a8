"""Step two: working the report's figures out from the evidence."""
