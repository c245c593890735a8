"""Files as they come, through the command line and the API."""

import gzip
import json

from django.core.files.uploadedfile import SimpleUploadedFile

from evaluations.dataset import candidate_names
from tests.support.input_files import as_lines

FILES = {
    "old.csv": "input,reference,output\nq,Lima,Cusco\n",
    "new.csv": "input,reference,output\nq,Lima,Lima\n",
}


def test_a_file_for_each_model_is_compared_and_the_export_reads_back(cli, tmp_path):
    def qualities(*arguments):
        cli("eval", *arguments, "--metric", "exact", "--report-json", str(tmp_path / "report.json"))
        report = json.loads((tmp_path / "report.json").read_text())
        return {one["candidate"]: one["quality"] for one in report["evaluation"]["candidates"]}

    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    assert qualities(*(str(tmp_path / name) for name in FILES), "--study", "s") == {"old": 0, "new": 1}
    row = {"input": "q", "result": {"answer": "Lima"}, "cost_usd": float("nan")}
    (tmp_path / "third.json").write_text(json.dumps({"data": [row]}))
    three = qualities(str(tmp_path / "third.json"), "--map", "output=result.answer", "--study", "s")
    assert three == {"old": 0, "new": 1, "third": 1}
    cli("export", "s", "--out", str(tmp_path / "copy.json"))
    assert qualities(str(tmp_path / "copy.json")) == three


def test_the_api_takes_several_files_and_paths(api):
    study = api.post("studies", {"name": "s"}).json()["id"]
    lines = as_lines([{"input": "q", "result": {"answer": "x"}}]).encode()
    files = [SimpleUploadedFile("old.jsonl", lines), SimpleUploadedFile("new.jsonl.gz", gzip.compress(lines))]
    sent = {"file": files, "map": "output=result.answer", "header_row": "1"}
    assert api.client.post(f"/api/v1/studies/{study}/cases", sent).status_code == 201
    assert candidate_names(study, 1) == ["old", "new"]
