"""A study case by case, and its quality over time."""
