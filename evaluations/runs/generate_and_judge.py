"""The steps of an evaluation that cost money: making outputs, and judging them."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from django.db.models import Max

from evaluations.dataset import count_cases, load_candidates, walk_cases, walk_outputs
from evaluations.judging import with_existing
from evaluations.judging.planning import count_calls
from evaluations.models import Evaluation, Output
from evaluations.providers.calls import DEFAULT_CONCURRENCY
from evaluations.providers.gateway import Gateway
from evaluations.providers.operator import Operator
from evaluations.readers.rows import OutputRow
from evaluations.runs.calling.asking import Asker
from evaluations.runs.calling.journal import Journal
from evaluations.runs.calling.known_replies import Question
from evaluations.runs.calling.provider_concurrency import Slots
from evaluations.runs.generated_outputs import store_generated
from evaluations.runs.judges import Judges
from evaluations.runs.recipes import recipe_questions, reply_output
from evaluations.runs.scores import Entry, Existing
from evaluations.runs.spec import CandidateSpec
from evaluations.runs.states import Progress, progress_of
from evaluations.scoring.method import Method, repeats
from evaluations.taught_judges import lessons_of

# Calls waiting behind each in flight, so that no slot idles while replies are being stored.
AHEAD = 2


def open_asker(
    evaluation: Evaluation,
    method: Method,
    operator: Operator | None,
    on_progress: Callable[[Progress], None] | None,
) -> Asker:
    concurrency = evaluation.concurrency or DEFAULT_CONCURRENCY
    providers = {
        *(one.called.provider for one in method.judges),
        *(one["provider"] for one in evaluation.launches),
    }
    evaluation.calls_planned = _count_calls(evaluation, method)
    return Asker(
        Gateway(operator, concurrency=concurrency, shared_slot=Slots()),
        Journal(evaluation),
        at_once=concurrency * len(providers),
        ahead=AHEAD,
        cap_usd=method.max_spend_usd,
        on_progress=lambda: on_progress and on_progress(progress_of(evaluation)),
    )


def generate(evaluation: Evaluation, method: Method, asker: Asker) -> None:
    for _ in _outputs(evaluation, method, asker):
        pass
    # Now from the journal alone, so that the study is locked against imports only briefly.
    store_generated(evaluation, _launches(evaluation), _outputs(evaluation, method, asker))


def judge(evaluation: Evaluation, method: Method, asker: Asker, existing: Existing) -> Iterator[Entry]:
    study_id, version = evaluation.study_id, evaluation.dataset_version
    makers = {name: one.model for name, one in load_candidates(study_id, version).items()}
    lessons = lessons_of(method, evaluation.study.team_id)
    judges = Judges(method, makers, repeats(method, _passes(evaluation, method)), study_id, lessons)
    hearings = (
        (hearing, hearing.questions())
        for case, outputs in walk_outputs(study_id, version)
        for hearing in judges.hearings(case, outputs)
    )
    for hearing, replies in asker.answers(hearings):
        for entry in judges.read(hearing, replies):
            if entry.judged and existing:
                key = entry.output.case_id, entry.output.candidate, entry.pass_number
                entry.judged.verdicts = with_existing(
                    entry.judged.verdicts, *existing.get(key, (None, False))
                )
            yield entry


def _launches(evaluation: Evaluation) -> Sequence[CandidateSpec]:
    return [CandidateSpec.model_validate(one) for one in evaluation.launches]


def _outputs(evaluation: Evaluation, method: Method, asker: Asker) -> Iterator[OutputRow]:
    def questions() -> Iterator[tuple[tuple[CandidateSpec, str, int], list[Question]]]:
        launches = _launches(evaluation)
        for case in walk_cases(evaluation.study_id, evaluation.dataset_version):
            for launch in launches:
                for number, question in recipe_questions(launch, case, method, evaluation.study_id):
                    yield (launch, case.id, number), [question]

    for subject, replies in asker.answers(questions()):
        yield from (reply_output(*subject, reply) for reply in replies.values())


def _passes(evaluation: Evaluation, method: Method) -> dict[str, int]:
    outputs = Output.objects.at(evaluation.study_id, evaluation.dataset_version)
    stored = dict(outputs.values_list("candidate").annotate(Max("pass_number")))
    return stored | {one.name: len(one.passes(method)) for one in _launches(evaluation)}


def _count_calls(evaluation: Evaluation, method: Method) -> int:
    passes = _passes(evaluation, method)
    made = sum(passes[one["name"]] for one in evaluation.launches)
    passes |= repeats(method, passes)
    fields = Counter(
        tuple(name for name, last in passes.items() if number < last)
        for number in range(max(passes.values(), default=0))
    )
    judged = sum(times * count_calls(method, names) for names, times in fields.items())
    return (made + judged) * count_cases(evaluation.study_id, evaluation.dataset_version)
