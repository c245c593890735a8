"""Who judges, and how."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from core import limits
from core.schema import AlsoText, Input, Name, Text
from evaluations.judging.rubrics import BUILT_IN, Rubric, key_of

Mode = Literal["pointwise", "side_by_side", "pairwise"]
TAUGHT = "taught"
PINNED = re.compile(r"(.+)@([0-9]{1,9})")


def _if_taught(**rules: Any) -> Any:
    return Field(None, exclude_if=lambda value: value is None, **rules)


class Judge(AlsoText):
    """A model that gives verdicts. Also written `provider:model`, `taught:NAME` or `taught:NAME@2`."""

    provider: Name
    model: Name
    lab: Name | None = None
    """Who made the model, where its name does not say."""
    version: int | None = _if_taught(ge=1, le=10**9)
    """Of a taught judge. Default: the latest."""
    base: str | None = _if_taught(pattern=r"^[^:/\s]+:.*\S")
    """The model that was taught. Evenhand fills it in, like `digest`."""
    digest: Name | None = _if_taught()

    @property
    def name(self) -> str:
        return f"{self.provider}:{self.model}"

    @property
    def is_taught(self) -> bool:
        return self.provider == TAUGHT

    @property
    def called(self) -> "Judge":
        """The model that gets the calls."""
        provider, _, model = (self.base or "").partition(":")
        return Judge.model_construct(provider=provider, model=model, lab=self.lab) if self.base else self

    @property
    def title(self) -> str:
        return f"{self.name}@{self.version} on {self.base}" if self.base else self.name

    @model_validator(mode="after")
    def _only_taught_has_versions(self) -> Self:
        if not self.is_taught and (self.version or self.base or self.digest):
            raise ValueError("only a taught judge has a version, a base or a digest")
        return self

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, data: Any) -> Any:
        if not isinstance(data, str):
            return data
        provider, _, model = data.partition(":")
        if not provider.strip() or not model.strip() or "/" in provider:
            raise ValueError(f"write a judge as PROVIDER:MODEL, not {data!r}")
        if provider.strip().lower() == TAUGHT and (pinned := PINNED.fullmatch(model)):
            return {"provider": provider, "model": pinned[1], "version": int(pinned[2])}
        return {"provider": provider, "model": model}

    @field_validator("provider")
    @classmethod
    def _lower_case(cls, provider: str) -> str:
        return provider.lower()


def _a_model(judge: Judge) -> Judge:
    if judge.is_taught:
        raise ValueError("must be a model, as PROVIDER:MODEL, and not a taught judge")
    return judge


UntaughtJudge = Annotated[Judge, AfterValidator(_a_model)]


class Panel(Input):
    judges: list[Judge] = Field(default_factory=list, max_length=limits.JUDGES)
    judge_mode: Mode = "pointwise"
    against: Name | None = None
    """In pairwise mode, judge only the pairs with this candidate."""
    judge_instructions: Text = Field("", max_length=limits.INSTRUCTIONS_CHARACTERS)
    """What matters in this study, in the team's words."""
    rubric: Rubric | None = None
    """Without one, a judge gives a single score from 1 to 5."""
    roles: dict[Name, Name] = Field(default_factory=dict, max_length=limits.CANDIDATES)
    """Each candidate's role, which selects its rubric."""
    role_rubrics: dict[Name, Rubric] = Field(default_factory=dict, max_length=limits.CANDIDATES)
    """Each role's rubric. A role named after a built-in rubric needs no entry."""
    judge_evidence: list[Name] = Field(default_factory=list, max_length=limits.EVIDENCE_NAMES)
    """The names of the evidence that judges see."""
    judge_evidence_characters: int = Field(20_000, ge=100, le=limits.CELL_CHARACTERS)
    """The length to which each piece of evidence is cut."""
    judge_seed: int = 0
    """Fixes the order of outputs shown side by side."""
    mask: list[Name] = Field(default_factory=list, max_length=limits.CANDIDATES)
    """Words to hide from judges, besides the names of candidates, models and labs."""
    weighted: bool = False
    """Whether to show the weighted consensus beside the median."""

    def rubric_for(self, candidate: str) -> Rubric | None:
        role = self.roles.get(candidate)
        return self.rubric if role is None else self._rubric_of_role(role)

    def _rubric_of_role(self, role: str) -> Rubric | None:
        for name, rubric in self.role_rubrics.items():
            if key_of(name) == key_of(role):
                return rubric
        return Rubric.model_validate(role) if key_of(role) in BUILT_IN else None

    @field_validator("judge_mode", mode="before")
    @classmethod
    def _however_joined(cls, mode: Any) -> Any:
        return key_of(mode) if isinstance(mode, str) else mode

    @field_validator("judges")
    @classmethod
    def _each_once(cls, judges: list[Judge]) -> list[Judge]:
        names = [judge.name.lower() for judge in judges]
        for judge in judges:
            if names.count(judge.name.lower()) > 1:
                raise ValueError(f"{judge.name} is given twice, and would count twice in the median")
        return judges

    @field_validator("judge_evidence")
    @classmethod
    def _without_repeats(cls, names: list[str]) -> list[str]:
        return list(dict.fromkeys(names))

    @model_validator(mode="after")
    def _against_in_pairs(self) -> Self:
        if self.against is not None and self.judge_mode != "pairwise":
            raise ValueError("against goes only with the judge_mode pairwise")
        return self

    @model_validator(mode="after")
    def _roles_have_rubrics(self) -> Self:
        for candidate, role in self.roles.items():
            if self._rubric_of_role(role) is None:
                raise ValueError(
                    f"roles: {candidate}'s role {role!r} has no rubric. "
                    f"Use {', '.join(BUILT_IN)}, or add it to role_rubrics"
                )
        return self
