"""The pages on which a member decides, and sets a standard."""
