"""What is read during a deletion is whole or an error, and nothing is written."""

import zipfile
from pathlib import Path

import pytest
from django.conf import settings

from evaluations.deletion_marks import Deleted
from evaluations.media.store import store_media
from evaluations.readers import outputs_from_rows
from evaluations.readers.rows import ReadOptions
from evenhand.transfer import archive
from evenhand.transfer.tables import standing_studies
from reports.downloads import CSV, JSON, report_file
from teams.audit import OPERATOR
from tests.support.api_client import problem
from tests.support.explored_studies import rows, scored
from tests.support.media_samples import picture
from workspace.dashboard.filters import EvaluationFilters
from workspace.deletion import deleting, reserve
from workspace.explorer.filters import CaseFilters
from workspace.exports.cases import CasesExport
from workspace.exports.evaluations import EvaluationsExport
from workspace.exports.files import export_chunks
from workspace.imports import import_into


@pytest.fixture
def study(make_study):
    return make_study(rows(alpha=["right"] * 3, beta="xyz"))


@pytest.mark.parametrize("deleted", ["study", "evaluation"])
def test_every_file_that_was_begun_ends_in_an_error(study, deleted):
    evaluation = scored(study)
    exports = CasesExport(study, CaseFilters()), EvaluationsExport(study.team, EvaluationFilters())
    begun = [export_chunks(one, format) for one in exports for format in ("csv", "xlsx", "json", "pairs")]
    begun += [report_file(study, evaluation, format) for format in (JSON, CSV)]
    if deleted == "study":
        deleting.delete_study(study=study, actor=OPERATOR)
    else:
        deleting.delete_evaluation(evaluation=evaluation, actor=OPERATOR)
    for pieces in begun:
        with pytest.raises(Deleted):
            list(pieces)


@pytest.mark.parametrize("finished", [True, False])
def test_a_study_takes_no_writes_once_its_deletion_has_begun(study, api, monkeypatch, finished):
    if not finished:
        monkeypatch.setattr(deleting, "_remove", lambda subject: None)
    deleting.delete_study(study=study, actor=OPERATOR)
    with pytest.raises(Deleted):
        import_into(study=study, batch=outputs_from_rows(rows(new="x"), ReadOptions()), actor=OPERATOR)
    for path in ("cases", "evaluations", "rounds", "records"):
        problem(api.post(f"studies/{study.id}/{path}", {}), 404 if finished else 409)
    assert b"".join(export_chunks(EvaluationsExport(study.team, EvaluationFilters()), "pairs")) == b""


@pytest.mark.sqlite
@pytest.mark.django_db(transaction=True)
def test_a_backup_holds_no_study_without_its_media(study, make_study, monkeypatch, tmp_path):
    kept, save = make_study(rows(alpha="x"), "kept"), archive.save_tables
    store_media(study_id=study.id, data=picture())
    media = store_media(study_id=kept.id, data=picture())

    def save_then_delete(path):
        save(path)
        monkeypatch.undo()
        deleting.delete_study(study=study, actor=OPERATOR)

    monkeypatch.setattr(archive, "save_tables", save_then_delete)
    archive.write_backup(tmp_path / "copy.zip")
    with zipfile.ZipFile(tmp_path / "copy.zip") as made:
        assert standing_studies(Path(made.extract("evenhand.sqlite3", tmp_path))) == [kept.id]
        assert f"media/studies/{kept.id}/{media.name}" in made.namelist()


@pytest.mark.sqlite
def test_on_a_full_disk_a_deletion_gets_the_room_that_was_set_aside(study, monkeypatch):
    reserve.keep_reserve()
    assert (settings.HOME / "reserve").stat().st_size == reserve.RESERVE_BYTES
    monkeypatch.setattr(reserve, "_free_bytes", lambda: 0)
    deleting.delete_study(study=study, actor=OPERATOR)
    reserve.keep_reserve()
    assert not (settings.HOME / "reserve").exists()
