"""What an import or a removal changed in a study, counted and in words."""

from core.figures import count
from core.schema import Result


class Changes(Result):
    cases_added: int = 0
    cases_changed: int = 0
    cases_unchanged: int = 0
    cases_removed: int = 0
    references_removed: int = 0
    outputs_added: int = 0
    outputs_changed: int = 0
    outputs_unchanged: int = 0
    outputs_removed: int = 0
    candidates_retired: int = 0
    votes_added: int = 0
    verdicts_added: int = 0
    ratings_added: int = 0

    def sentence(self) -> str:
        """Empty if nothing changed."""
        imported = _counted(
            (self.cases_added, "new case"),
            (self.cases_changed, "changed case"),
            (self.outputs_added, "new output"),
            (self.outputs_changed, "changed output"),
            (self.votes_added, "vote"),
            (self.ratings_added, "rating"),
            (self.verdicts_added, "judge verdict"),
        )
        parts = {"Imported": imported, "Removed": self.removals()}
        return " ".join(f"{verb} {what}." for verb, what in parts.items() if what)

    def removals(self) -> str:
        return _counted(
            (self.cases_removed, "case"),
            (self.references_removed, "reference"),
            (self.candidates_retired, "candidate"),
            (self.outputs_removed, "output"),
        )


def _counted(*counts: tuple[int, str]) -> str:
    return ", ".join(count(number, noun) for number, noun in counts if number)
