"""`rfiscope train`, with tiny networks on small simulations."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import scipy.stats
import yaml
from product import export, refusal, run

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.unsanitized

BRIEFLY = ("--quick", "--steps=2")


def simulate(name, *options, times=320):
    run("simulate", "-o", name, "--antennas=2", "--channels=128", f"--times={times}", *options)
    return name


def train(*arguments):
    result = run("train", *arguments, "--json")
    return json.loads(result.stdout) | {"warnings": result.stderr}


def score(*arguments):
    return json.loads(run("flag", *arguments, "--score", "--json").stdout)


@pytest.mark.parametrize("model", ["m.onnx", "m.pt2"])
def test_a_trained_model_flags_another_simulation_and_carries_its_pipeline(model):
    first, second = (simulate(f"{n}.uvh5", f"--seed={n}", "--weakest=5") for n in (1, 2))
    options = ("--pipeline=residual", "--set=patches.size=64", "--quick")
    report = train(first, *options, "-o", model)
    assert report["truth"] == ["simulated"]
    assert report["f1"] > 0.85
    assert b"unet.py" not in Path(model).read_bytes()
    assert score(second, "--model", model)["f1"] > 0.85

    # The last 63 of the 320 times were held out, and the saved model scores the same on them.
    again = score(first, "--model", model, "--time=257-319int")
    assert again.keys() <= report.keys()
    assert again["hits"] + again["misses"] == report["hits"] + report["misses"]
    assert again["f1"] == pytest.approx(report["f1"], abs=1e-3)

    images = np.zeros((1, 1, 21, 3), np.float32)
    if model.endswith(".onnx"):
        session = pytest.importorskip("onnxruntime").InferenceSession(model)
        text = session.get_modelmeta().custom_metadata_map["rfiscope.json"]
        [probabilities] = session.run(["probabilities"], {"images": images})
    else:
        extras = {"rfiscope.json": ""}
        probabilities = torch.export.load(model, extra_files=extras).module()(torch.tensor(images))
        text = extras["rfiscope.json"]
    assert probabilities.shape == (1, 21, 3)
    metadata = json.loads(text)
    assert metadata["threshold"] == report["threshold"]
    stages = [name for stage in yaml.safe_load(metadata["pipeline"])["stages"] for name in stage]
    assert stages == ["blank", "whiten", "stretch", "channels", "patches"]


def test_a_comparison_tells_a_blind_pipeline_from_a_sound_one_but_not_one_from_itself():
    simulate("a.uvh5", "--weakest=5")
    Path("blind.yaml").write_text("stages: [channels: {features: [zero]}, patches: {size: 64}]")
    Path("sound.yaml").write_text(
        "stages: [whiten, stretch: {function: asinh}, amplitude, patches]"
    )
    options = ("--pipeline=sound.yaml", "--quick", "--steps=80")
    report = train("a.uvh5", *options, "--compare", "blind.yaml", "sound.yaml")
    sound, blind, twin = report["pipelines"]
    assert len(set(sound["f1_by_seed"])) == 3
    assert twin["f1_by_seed"] == sound["f1_by_seed"]
    assert (blind["exceeds_scatter"], twin["exceeds_scatter"]) == (True, False)
    interval = scipy.stats.ttest_ind(blind["f1_by_seed"], sound["f1_by_seed"]).confidence_interval()
    assert blind["difference"] == pytest.approx(np.mean(interval))
    assert blind["margin"] == pytest.approx((interval.high - interval.low) / 2, rel=1e-3)
    assert report["pipeline"] == "sound.yaml"


@pytest.mark.parametrize(
    ("stages", "truth"),
    [
        ("flag_mad, inject, amplitude, patches", ["simulated", "injected", "flagger", "painted"]),
        ("amplitude, patches: {size: 32}, flag_mad: {combine: replace}", ["flagger"]),
    ],
)
def test_the_truth_is_what_an_export_labels_in_the_held_out_times(stages, truth):
    simulate("a.uvh5", times=161)
    if "painted" in truth:
        Path("a.uvh5.edits.yaml").write_text("edits: [{label: true, boxes: [[5, 9]]}]")
    Path("p.yaml").write_text(f"stages: [{stages}]")
    report = train("a.uvh5", "--pipeline=p.yaml", *BRIEFLY)
    assert report["truth"] == truth
    labels = export("a.uvh5", "--pipeline=p.yaml", "--time=129-160int").labels
    assert report["hits"] + report["misses"] == labels.sum()


def test_compared_pipelines_get_the_labels_of_the_first():
    simulate("a.uvh5", "--amount=0")
    Path("p.yaml").write_text("stages: [inject, amplitude, patches]")
    result = run("train", "a.uvh5", "--pipeline=p.yaml", *BRIEFLY, "--seeds=2", "--compare=default")
    assert "all were given the flaggers and injection of p.yaml" in result.stderr
    assert "was scored on" not in result.stderr
    assert "The truth is simulated RFI and injected RFI." in result.stdout
    assert "the scatter between seeds." in result.stdout


def test_a_comparison_leaves_the_first_pipeline_as_it_is():
    simulate("a.uvh5")
    Path("p.yaml").write_text("stages: [blank: {samples: [dead]}, flag_mad, amplitude, patches]")
    options = ("a.uvh5", "--pipeline=p.yaml", *BRIEFLY, "--seeds=2")
    alone, compared = train(*options), train(*options, "--compare=residual")
    assert compared["pipelines"][0] == alone["pipelines"][0]
    Path("p.yaml").write_text("stages: [whiten, flag_mad, amplitude, patches]")
    assert "p.yaml labels after whiten" in refusal("train", *options, "--compare=residual")


def test_data_without_labels_are_refused_and_nothing_is_left():
    simulate("a.uvh5", "--amount=0")
    assert refusal("train", "a.uvh5", *BRIEFLY, "-o", "m.pt2").startswith("No sample is labelled")
    assert [path.name for path in Path().iterdir()] == ["a.uvh5"]


@pytest.mark.parametrize(
    ("options", "status", "sentence"),
    [
        (["-o", "m.h5"], 2, "must end in .onnx, or in .pt2"),
        (["--compare=residual", "--seeds=1"], 2, "--compare needs 2 seeds or more"),
        (["--split=train=1"], 2, "needs a second split to hold out"),
        (["--split=test=0.2,rest=0.8"], 2, "'test' would be trained on"),
        (["--pipeline=raw"], 1, "A network needs real images"),
        (["--compare=delay"], 1, "delay: After fft"),
        (["--set=blank.samples=labelled"], 1, "no label to learn from, since blank clears them"),
        (["--time=0-1int"], 1, "too few for 2 splits"),
    ],
)
def test_what_cannot_be_trained_is_refused_before_training(options, status, sentence):
    assert sentence in refusal("train", *options, status=status)


def test_without_pytorch_one_sentence_says_what_to_install():
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "bare"], check=True)
    python = Path("bare/bin/python").absolute()
    assert f"run '{python} -m pip install torch numpy'" in refusal("train", "--python", python)
    [packages] = Path("bare").glob("lib/python*/site-packages")
    for path in Path(np.__file__).parents[1].glob("numpy*"):
        (packages / path.name).symlink_to(path)
    assert refusal("train", "--python", python) == (
        f"Training needs PyTorch; run '{python} -m pip install torch', or choose another Python."
    )
