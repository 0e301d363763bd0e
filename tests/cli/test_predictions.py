"""A network's output, put back on the observation."""

import json
from pathlib import Path

import h5py
import numpy as np
import pytest
import yaml
from datasets import read
from formulas import any_in_block
from measurement_sets import MeasurementSet
from observations import coin_flips, observation
from product import export, refusal, run, stored


def pipeline(stages):
    Path("p.yaml").write_text(f"stages: [{stages}]")
    return "--pipeline=p.yaml"


@pytest.fixture
def truth():
    """Two files that join, and beside them the same with true flags."""
    Path("true").mkdir()
    for name, times in (("a.uvh5", range(23)), ("b.uvh5", range(23, 50))):
        data = observation(times=times, frequencies=1e8 + 1e6 * np.arange(37))
        data.flag_array[:] = False
        data.write_uvh5(name)
        data.flag_array = coin_flips(data.flag_array.shape, times[0])
        data.write_uvh5(f"true/{name}")
    return stored("true/a.uvh5", "true/b.uvh5").labels


def restored(*options, files=("a.uvh5", "b.uvh5")):
    run("flag", *files, *options, "-o", "flags.h5", "--overwrite")
    return stored(*files, "--labels=flags.h5").labels


@pytest.mark.parametrize(
    ("stages", "options"),
    [
        ("channels, patches: {size: 16}", []),
        ("channels, patches: {size: 16, stride: 5, edge: reflect}, augment", ["--format=torch"]),
        ("augment, patches: {size: 64, edge: zero, small: pad}, augment", ["--shuffle", "--gzip"]),
        ("patches: {size: 20}, rescale: {shape: 64}, augment: {views: [3]}", ["--format=npy"]),
        ("rescale: {shape: [111, 100]}, patches: {size: 32}", []),
        ("patches: {size: 16}, patches: {name: b, size: 12, edge: zero}", []),
        ("patches: {size: 16}, augment, patches: {name: b, size: 12, edge: reflect}", []),
    ],
)
def test_exported_labels_fed_back_give_the_original_ones(truth, stages, options):
    run("export", "true/a.uvh5", "true/b.uvh5", pipeline(stages), *options, "-o", "out")
    np.testing.assert_array_equal(restored("--predictions=out", "--from=out"), truth)


def test_the_flags_that_a_file_has_stay(truth):
    run("export", "a.uvh5", "b.uvh5", "-o", "out")
    files = ("true/a.uvh5", "true/b.uvh5")
    np.testing.assert_array_equal(restored("--predictions=out", "--from=out", files=files), truth)


@pytest.mark.parametrize(
    ("stage", "block"), [("block_mean: {factor: [2, 3]}", (2, 3)), ("downsize", (2, 2))]
)
def test_blocks_come_back_as_blocks(truth, stage, block):
    stages = pipeline(stage + ", patches: {size: 8}")
    run("export", "true/a.uvh5", "true/b.uvh5", stages, "-o", "out")
    expected = any_in_block(truth, block)
    np.testing.assert_array_equal(restored("--predictions=out", "--from=out"), expected)


def test_a_split_or_a_selection_labels_only_its_own_samples(truth):
    options = [
        "--split=train=0.6,test=0.4",
        "--freq=5-30ch",
        pipeline("patches: {size: 8, edge: reflect}"),
    ]
    run("export", "true/a.uvh5", "true/b.uvh5", *options, "-o", "out.h5")
    expected = np.zeros_like(truth)
    expected[:, 5:31, :29] = truth[:, 5:31, :29]
    back = ["--predictions=out.h5/train", "--from=out.h5/train"]
    np.testing.assert_array_equal(restored(*back), expected)
    np.testing.assert_array_equal(restored(*back, files=["a.uvh5"]), expected[..., :23])
    warning = run("flag", "a.uvh5", "b.uvh5", *back, "--score").stderr
    assert "does not cover some unflagged samples (59.2% of" in warning
    assert "has splits; name one" in refusal("flag", "a.uvh5", back[0], "--from=out.h5", "--score")


@pytest.mark.parametrize("stages", ["", "patches: {size: 5, stride: 2}, augment: {views: [2]}"])
@pytest.mark.parametrize(
    ("exported", "flagged"),
    [("ac", "ac"), ("ac", "abc"), ("abc", "ab"), ("abc", "c"), ("ab", "bc")],
)
def test_they_land_on_their_own_times_whichever_files_are_joined(stages, exported, flagged):
    Path("true").mkdir()
    for number, name in enumerate("abc"):
        data = observation(times=range(7 * number, 7 * number + 7), seed=number)
        data.write_uvh5(f"true/{name}")
        data.flag_array[:] = False
        data.write_uvh5(name)
    run("export", *(f"true/{name}" for name in exported), pipeline(stages), "-o", "out")
    expected = [stored(f"true/{name}").labels * (name in exported) for name in flagged]
    np.testing.assert_array_equal(
        restored("--predictions=out", "--from=out", files=[f"./{name}" for name in flagged]),
        np.concatenate(expected, axis=2),
    )


@pytest.mark.parametrize("selection", [[], ["--scan=1,3"]])
def test_they_land_on_their_own_scans(selection):
    made = MeasurementSet.random(times=range(12))
    for row in made.rows:
        row.scan = 1 + row.time // 4
    Path("true").mkdir()
    made.write("true/a.ms")
    for row in made.rows:
        row.flags[:] = False
    made.write("a.ms")
    run("export", "true/a.ms", "--scan=1,3", pipeline("patches: {size: 3}"), "-o", "out")
    run("flag", "a.ms", *selection, "--predictions=out", "--from=out", "--in-place")
    expected = stored("true/a.ms").labels * (np.arange(12) // 4 != 1)
    np.testing.assert_array_equal(stored("a.ms").labels, expected)


def test_another_night_s_file_of_the_same_name_is_refused():
    Path("later").mkdir()
    observation().write_uvh5("a.uvh5")
    observation(times=range(8640, 8645)).write_uvh5("later/a.uvh5")
    run("export", "a.uvh5", "-o", "out")
    assert refusal("flag", "later/a.uvh5", "--predictions=out", "--from=out", "--in-place") == (
        "later/a.uvh5 has 6 channels from 100 MHz and 5 times from JD 2459001.25000000, but the "
        "dataset was made from a file of 6 channels from 100 MHz and 5 times from JD "
        "2459000.25000000."
    )


def test_overlaps_are_averaged_before_the_threshold():
    np.save("a.npy", np.ones((4, 6), np.float32))
    run("export", "a.npy", pipeline("patches: {size: 4, stride: 2}"), "-o", "out.h5")
    predictions = np.stack([np.full((1, 4, 4), 0.9), np.full((1, 4, 4), 0.3)])
    np.save("p.npy", predictions)
    with h5py.File("p.h5", "w") as file:
        file["scores"] = predictions[:, 0].astype(np.float16)
    for name in ("p.npy", "p.h5"):
        for threshold, columns in ((0.5, 4), (0.7, 2)):
            run(
                "flag",
                "a.npy",
                f"--predictions={name}",
                "--from=out.h5",
                f"--threshold={threshold}",
                "-o",
                "f.npy",
                "--overwrite",
            )
            assert np.load("f.npy").sum(axis=1).tolist() == [columns] * 4


def test_predictions_are_scored_against_the_file_s_labels(truth):
    files = ["true/a.uvh5", "true/b.uvh5"]
    run("export", *files, "--pipeline=raw", "-o", "out.h5")
    guesses = coin_flips(truth.shape, 9) | (truth == 1) & (np.arange(50) < 30)
    np.save("p.npy", guesses)
    score = json.loads(
        run("flag", *files, "--predictions=p.npy", "--from=out.h5", "--score", "--json").stdout
    )
    assert (score["hits"], score["false_flags"]) == (
        (guesses & (truth == 1)).sum(),
        (guesses & (truth == 0)).sum(),
    )


def test_what_does_not_go_together_is_refused(truth):
    run("export", "a.uvh5", "-o", "out.h5")
    run("export", "a.uvh5", "--set=deform.rotate.angle=5", "-o", "turned.h5")
    np.save("short.npy", read("out.h5")["labels"][1:])
    Path("cut.pt").write_bytes(b"PK\3\4 and no more")
    for file, predictions, dataset, expected in [
        ("a.uvh5", "short.npy", "out.h5", "has the shape (5, 37, 23); expected (6, 37, 23)"),
        ("b.uvh5", "out.h5", "out.h5", "it was made from a.uvh5"),
        ("a.uvh5", "turned.h5", "turned.h5", "pipeline for inference"),
        ("a.uvh5", "cut.pt", "out.h5", "it is damaged"),
        ("a.uvh5", "out.h5", "a.uvh5", "not a dataset"),
    ]:
        assert expected in refusal(
            "flag", file, f"--predictions={predictions}", f"--from={dataset}", "-o", "f.h5"
        )


def test_inference_leaves_out_what_only_training_wants():
    stages = (
        "inject, flag_sumthreshold, flag_grow, normalize, flag_mad, deform, "
        "channels, patches, keep, augment, standardize"
    )
    recorded = export(pipeline(stages), "--inference", "--baseline=0-1").attributes["pipeline"]
    kinds = [next(iter(stage)) for stage in yaml.safe_load(recorded)["stages"]]
    assert kinds == ["normalize", "channels", "patches", "standardize"]


def test_inference_keeps_a_flagger_whose_labels_are_blanked():
    options = [pipeline("flag_mad, blank, normalize, flag_mad: {sigma: 1}"), "--baseline=0-1"]
    training, inference = export(*options), export(*options, "--inference")
    np.testing.assert_array_equal(inference.images, training.images)
    assert training.labels.any() and not inference.labels.any()


@pytest.mark.parametrize("kind", [np.float16, np.float32])
def test_an_infinite_prediction_is_rfi(kind):
    np.save("a.npy", np.ones((2, 2), np.float32))
    run("export", "a.npy", "--pipeline=raw", "-o", "out.h5")
    np.save("p.npy", np.array([[[np.inf, -np.inf], [-1, 1]]], kind))
    run("flag", "a.npy", "--predictions=p.npy", "--from=out.h5", "--threshold=0", "-o", "f.npy")
    assert np.load("f.npy").tolist() == [[1, 0], [0, 1]]


def test_logits_need_a_threshold_and_nan_an_invalid_sample():
    np.save("a.npy", np.array([[1, 1], [1, np.nan]], np.float32))
    run("export", "a.npy", "--pipeline=raw", "-o", "out.h5")
    flag = ["flag", "a.npy", "--predictions=p.npy", "--from=out.h5", "-o", "f.npy", "--overwrite"]
    np.save("p.npy", np.array([[[0.2, -3], [7, 0]]]))
    assert "from -3 to 7, which are not probabilities" in refusal(*flag)
    run(*flag, "--threshold=0")
    assert np.load("f.npy").tolist() == [[1, 0], [1, 1]]
    np.save("p.npy", np.array([[[0.2, np.nan], [1, 0]]]))
    assert "has NaN in image 0" in refusal(*flag, "--threshold=0.5")
    np.save("p.npy", np.array([[[0.2, 0.9], [0, np.nan]]]))
    run(*flag)
    assert np.load("f.npy").tolist() == [[0, 1], [0, 1]]


@pytest.mark.parametrize("labeller", ["amplitude", "inject: {amount: 3}", "flag_mad: {sigma: 1}"])
def test_a_dataset_s_own_labels_are_perfect_predictions(labeller):
    run("simulate", "-o", "a.uvh5", "--antennas=2", "--channels=64", "--times=160")
    stages = pipeline(f"{labeller}, patches: {{size: 32}}, augment, keep: {{unlabelled: drop}}")
    run("export", "a.uvh5", stages, "--split=train=0.8,test=0.2", "-o", "out.h5")
    labels = read("out.h5", "test")["labels"]
    options = ["flag", "a.uvh5", "--predictions=p.npy", "--from=out.h5/test"]
    np.save("p.npy", labels)
    score = json.loads(run(*options, "--score", "--json").stdout)
    assert (score["f1"], score["hits"]) == (1, labels.sum())
    assert score["hits"] + score["clean"] == labels.size
    np.save("p.npy", 1 - labels)
    assert json.loads(run(*options, "--score", "--json").stdout)["f1"] == 0
    if "inject" in labeller:
        assert "can only be scored" in refusal(*options, "--in-place")
