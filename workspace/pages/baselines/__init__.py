"""A study's baseline, and two evaluations compared."""
