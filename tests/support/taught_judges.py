"""A study whose synthetic reviewers prefer the answer that cites a policy, and stand-ins for a model."""

import re

from evaluations.models import Study
from evaluations.runs.batch_running import run_batch
from workspace.teaching import services

GUIDELINE = "Favour the answer that cites the policy."
JUDGED = re.compile(r"<(output(?:_[AB])?)-(\w+)>\n(.*?)\n</\1-\2>", re.S)


def cited_by(n):
    return "alpha" if n % 3 else "beta"


def rows(numbers):
    """The cited answer is the shorter on even cases. Each text has its case's number."""
    return [
        {
            "id": f"c{n}",
            "input": f"Question #{n}#",
            "candidate": name,
            "output": f"Answer #{n}#. "
            + ("See the policy." if name == cited_by(n) else "Trust me." + " Really." * (0 if n % 2 else 5)),
        }
        for n in numbers
        for name in ("alpha", "beta")
    ]


def votes(numbers, *, turned=False, reviewer="Reviewer 1"):
    return [
        {
            "case": f"c{n}",
            "a": "alpha",
            "b": "beta",
            "choice": "a" if (cited_by(n) == "alpha") != turned else "b",
            "reviewer": reviewer,
            "reason": f"Reason #{n}#: {cited_by(n)} says where to look.",
        }
        for n in numbers
    ]


def is_teaching(request):
    return '{"guidelines"' in request.text


def stand_in(*, obeys):
    """Untaught, it scores by length."""

    def script(request):
        if is_teaching(request):
            return {"guidelines": [GUIDELINE]}
        is_told = obeys and GUIDELINE in request.text
        merits = [
            ("policy" in text) if is_told else len(text) > 30 for *_, text in JUDGED.findall(request.text)
        ]
        if len(merits) == 1:
            return {"reason": "So it seems.", "score": 5 if merits[0] else 2}
        return {"reason": "So it seems.", "winner": "tie" if merits[0] == merits[1] else "AB"[merits[1]]}

    return script


def voted_study(api, n_cases, name="study"):
    study = api.post("studies", {"name": name}).json()
    add_voted(api, range(n_cases), name)
    return study["id"]


def add_voted(api, numbers, name="study", **options):
    assert api.post(f"studies/{name}/cases", {"rows": rows(numbers)}).status_code == 201
    assert api.post(f"studies/{name}/votes", {"votes": votes(numbers, **options)}).status_code == 201


def finish(api, response):
    assert response.status_code == 202, response.content
    run_batch(response.json()["id"])
    return api.get(f"teachings/{response.json()['id']}").json()


def teach(api, study="study", **body):
    return finish(
        api, api.post(f"studies/{study}/teachings", {"name": "house", "judge": "openai:judge", **body})
    )


def teaching_ids(api):
    """For the tests that go through every route: a judge, and a teaching that was begun and left."""
    study = Study.objects.get(id=voted_study(api, 4, "taught"))
    first, left = (
        services.start(study=study, task=one.task(), spending=one, in_server=False)
        for one in (services.Teaching(name=name, judge="demo:judge") for name in ("house", "other"))
    )
    run_batch(first.id)
    return {"study_id": study.id, "judge_id": "house", "teaching_id": left.id}
