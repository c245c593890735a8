"""Finding a study's cases, with their outputs, scores and votes."""
