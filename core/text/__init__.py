"""Users' values as safe HTML. Formatting may drop its own markers, and never anything else."""

from core.text.diff import render_diff
from core.text.media import Addresses
from core.text.pairs import render_sides
from core.text.values import render_raw, render_reasoning, render_value

__all__ = ["Addresses", "render_diff", "render_raw", "render_reasoning", "render_sides", "render_value"]
