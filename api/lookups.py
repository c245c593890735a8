"""The things that a path can name. Each is looked for in the key's team alone."""

from typing import Annotated

from api.endpoint import FoundBy
from evaluations.models import Evaluation, Study
from evaluations.selectors import find_evaluation
from evaluations.studies import find_study, find_study_to_delete
from reviews.models import Round
from reviews.rounds import find_round

TeamStudy = Annotated[
    Study, FoundBy(lambda team, id: find_study(team=team, name_or_id=id), "The study's id, or its name.")
]
StudyToDelete = Annotated[
    Study,
    FoundBy(lambda team, id: find_study_to_delete(team=team, name_or_id=id), "The study's id, or its name."),
]
TeamEvaluation = Annotated[
    Evaluation, FoundBy(lambda team, id: find_evaluation(team=team, evaluation_id=id), "The evaluation's id.")
]
TeamRound = Annotated[Round, FoundBy(lambda team, id: find_round(team=team, round_id=id), "The round's id.")]
