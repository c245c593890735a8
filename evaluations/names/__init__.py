"""The names of models and labs, and hiding those that would give an output's maker away."""
