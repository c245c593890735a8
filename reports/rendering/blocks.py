"""What a section is made of. The page, the terminal and Markdown each draw these in their own way."""

from typing import NamedTuple, TypeAlias

from reports.rendering.tables import Table


class Heading(NamedTuple):
    text: str
    level: int = 2


class Bullets(NamedTuple):
    items: list[str]


class Fold(NamedTuple):
    """Detail that most readers do not need: its gist shows, and its blocks are there on request."""

    title: str
    gist: str
    blocks: list[Table | Bullets | str]


Block: TypeAlias = Heading | Bullets | Table | Fold | str
