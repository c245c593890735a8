import json


def test_a_study_is_scored_again_with_its_last_spec(cli):
    (cli.folder / "first.csv").write_text("id,input,old,new\nc1,q,right,wrong\n")
    (cli.folder / "later.csv").write_text("id,input,third\nc1,q,right\n")
    cli("eval", "first.csv", "--study", "daily", "--metric", "exact", "--incumbent", "old")
    cli("eval", "later.csv", "--study", "daily")

    cli("eval", "daily", "--bar", "0.5")

    found = json.loads(cli("report", "daily", "--json").stdout)["evaluation"]
    assert (found["quality_metric"], found["incumbent"], found["bar"]) == ("exact", "old", 0.5)
    assert {one["candidate"]: one["quality"] for one in found["candidates"]} == {
        "old": 1,
        "new": 0,
        "third": 1,
    }
    assert "no study has that name" in cli("eval", "dialy", code=3).stderr
