import json
from pathlib import Path

import yaml
from product import ROOT, export, run


def test_the_manual_is_current():
    """If not: rfiscope stages --markdown > docs/stages.md"""
    assert (ROOT / "docs/stages.md").read_text() == run("stages", "--markdown").stdout


def test_a_saved_pipeline_states_the_listed_defaults():
    for stage in json.loads(run("stages", "--json").stdout):
        name = stage["name"]
        Path("p.yaml").write_text(f"stages: [{name}: {{enabled: false}}]")
        dataset = export("--pipeline=p.yaml", "--baseline=0-1", "--pol=XX")
        saved = yaml.safe_load(dataset.attributes["pipeline"])["stages"][0][name]
        defaults = {key["key"]: key["default"] for key in stage["parameters"]}
        assert {key: saved[key] for key in defaults} == defaults
