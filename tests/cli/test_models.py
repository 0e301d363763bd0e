"""`flag --model`: from an observation to flags through a user's own network."""

import json
import os
import pickle
import select
import signal
import subprocess
import zipfile
from pathlib import Path

import numpy as np
import onnx
import pytest
from models import write_limit, write_onnx
from observations import coin_flips, observation
from product import command, export, peak_memory, refusal, run, stored

pytestmark = pytest.mark.unsanitized


def pipeline(stages):
    Path("p.yaml").write_text(f"stages: [{stages}]")
    return "--pipeline=p.yaml"


def flags_of(*arguments):
    run("flag", "a.npy", *arguments, "-o", "flags.npy", "--overwrite")
    return np.load("flags.npy").astype(bool)


@pytest.fixture
def values():
    array = np.random.default_rng(0).uniform(0, 4, (37, 50)).astype(np.float32)
    np.save("a.npy", array)
    return array


@pytest.mark.parametrize(
    "stages",
    [
        "amplitude",
        "patches: {size: 16, stride: 5, edge: reflect}, augment",
        "patches: {size: 64, small: pad}, keep: {unlabelled: drop}",
        "inject, flag_mad, patches: {size: 16}, deform: {steps: [{rotate: {angle: 30}}]}",
    ],
)
def test_the_network_sees_every_sample_as_it_is_without_what_only_training_needs(values, stages):
    np.testing.assert_array_equal(flags_of(write_limit("m.onnx", 3), pipeline(stages)), values >= 3)


@pytest.mark.parametrize("after", ["", ", patches: {size: 64}"])
def test_after_a_decimation_the_seams_of_tiles_take_the_nearest_prediction_too(after):
    values = np.random.default_rng(0).choice(np.float32([1, 5]), (2302, 2302))
    np.save("a.npy", values)
    nearest = (np.arange(2302) + 1) // 3 * 3
    flags = flags_of(write_limit("m.onnx", 3), pipeline("decimate: {factor: 3}" + after))
    np.testing.assert_array_equal(flags, values[np.ix_(nearest, nearest)] >= 3)


@pytest.mark.parametrize("shape", [(37, 50), (2200, 2300)], ids=["whole", "in tiles"])
def test_overlapping_predictions_are_averaged(shape):
    size, stride = 32, 12
    random = np.random.default_rng(1)
    array = random.uniform(0, 1, shape).astype(np.float32)
    by_place = random.uniform(0, 1, (size, size)).astype(np.float32)
    np.save("a.npy", array)
    model = write_onnx("m.onnx", [("Mul", ["x", "by_place"], "y")], by_place=by_place)

    sums, counts = np.zeros(shape), np.zeros(shape)
    rows, columns = ({*range(0, length - size, stride), length - size} for length in shape)
    for box in (np.s_[r : r + size, c : c + size] for r in rows for c in columns):
        sums[box] += by_place * array[box]
        counts[box] += 1
    mean = sums / counts
    flags = flags_of(
        model, pipeline(f"patches: {{size: {size}, stride: {stride}}}"), "--threshold=0.3"
    )
    assert np.all((flags == (mean >= 0.3)) | (abs(mean - 0.3) < 1e-6))


def test_a_long_observation_needs_no_more_than_its_memory():
    np.save("a.npy", np.random.default_rng(0).random((1000, 40_000), np.float32))
    arguments = ("a.npy", write_limit("m.onnx", 0.99), pipeline("patches"), "--memory=400MB")
    assert peak_memory("flag", *arguments, "-o", "flags.npy") < 400e6
    assert np.load("flags.npy").mean() == pytest.approx(0.01, rel=0.01)


def test_flags_go_in_place_beside_the_old_and_the_painted_and_can_be_restored():
    data = observation()
    data.flag_array = coin_flips(data.flag_array.shape) & coin_flips(data.flag_array.shape, 1)
    data.write_uvh5("a.uvh5")
    before = stored("a.uvh5")
    Path("a.uvh5.edits.yaml").write_text("edits: [{label: false, boxes: [[0, 1]]}]")
    limit = np.median(abs(before.images)) * 1.001
    run("flag", "a.uvh5", write_limit("m.onnx", limit), pipeline("amplitude"), "--in-place")
    expected = before.labels | (abs(before.images) >= limit)
    expected[:, :2] = 0
    np.testing.assert_array_equal(stored("a.uvh5", "--no-edits").labels, expected)
    run("flag", "a.uvh5", "--restore")
    np.testing.assert_array_equal(stored("a.uvh5", "--no-edits").labels, before.labels)


def test_the_score_and_the_curve_count_the_labels_and_injected_rfi():
    options = ("--baseline=0-1", pipeline("inject, normalize, amplitude"))
    dataset = export(*options)
    probability, true = 1 / (1 + np.exp(2 - dataset.images.astype(float))), dataset.labels == 1
    model = write_limit("m.onnx", 2)
    report = json.loads(run("flag", *options, model, "--score", "--json").stdout)
    found = probability >= 0.5
    assert report["hits"] == (found & true).sum() > 0
    assert report["misses"] == (~found & true).sum()
    assert report["false_flags"] == (found & ~true).sum()
    curve = report["precision_recall"]
    assert len(curve["threshold"]) == 99
    for threshold, precision, recall in list(zip(*curve.values(), strict=True))[::7]:
        found = probability >= threshold
        assert precision == pytest.approx(true[found].mean(), abs=1e-4)
        assert recall == pytest.approx(found[true].mean(), abs=1e-4)
    levels = np.minimum(np.floor(100 * probability), 99)
    precisions = np.array([true[levels >= level].mean() for level in range(100)])
    expected = precisions[levels[true].astype(int)].mean()
    assert report["average_precision"] == pytest.approx(expected, abs=1e-4)
    late = pipeline("amplitude, patches, inject")
    assert "put inject first" in refusal("flag", late, model, "--score")
    pipeline("inject, amplitude")
    assert "cannot be both scored and saved" in refusal(
        "flag", *options, model, "--score", "-o", "f.h5"
    )


def test_a_model_with_a_fixed_batch_gets_full_batches(values):
    model = write_limit("m.onnx", 3, [5, 1, 16, 16])
    np.testing.assert_array_equal(flags_of(model, pipeline("patches: {size: 16}")), values >= 3)


def with_metadata(**metadata):
    model = onnx.load("m.onnx")
    onnx.helper.set_model_props(model, {"rfiscope.json": json.dumps(metadata)})
    onnx.save(model, "m.onnx")
    return "--model=m.onnx"


def test_a_model_of_the_users_may_carry_a_pipeline_and_a_threshold(values):
    # It adds up a padded patch, so one NaN would spoil it all.
    nodes = [("ReduceSum", ["x"], "sum"), ("Mul", ["sum", "zero"], "z"), ("Add", ["x", "z"], "y")]
    write_onnx("m.onnx", nodes, zero=np.float32(0))
    model = with_metadata(pipeline="stages: [patches: {size: 64, small: pad}]")
    np.testing.assert_array_equal(flags_of(model, "--threshold=3"), values >= 3)
    options = ("flag", "a.npy", model, "--threshold=3", "--score")
    assert "makes other images" not in run(*options).stderr
    assert "makes other images" in run(*options, pipeline("normalize")).stderr
    with_metadata(pipeline="stages: [patches: {size: 64, small: pad}]", invalid_as_nan=True)
    assert "is NaN" in refusal(*options)
    with_metadata(threshold=None)
    assert "has threshold: null; expected" in refusal(*options)
    with_metadata(version=2)
    assert "written by a later rfiscope" in refusal(*options)


def test_logits_need_a_threshold(values):
    options = (
        write_onnx("m.onnx", [("Sub", ["x", "c"], "y")], c=np.float32(3)),
        pipeline("amplitude"),
    )
    assert "which is not a probability" in refusal("flag", "a.npy", *options, "--score")
    np.testing.assert_array_equal(flags_of(*options, "--threshold=0"), values >= 3)


@pytest.mark.parametrize(
    ("shape", "nodes", "stages", "sentence"),
    [
        (
            ["n", 3, "h", "w"],
            None,
            "patches: {size: 16}",
            "of 3 x any x any (image channels, height, width), and the pipeline makes 1 x 16 x 16;",
        ),
        (["n", 1, 20, 20], None, "patches: {size: 16}", "makes 1 x 16 x 16; set patches.size"),
        (["n", "h", "w"], None, "amplitude", "takes an array of any x any x any; expected"),
        (
            None,
            [("Concat", ["x", "x"], "y", {"axis": 1})],
            "amplitude",
            "returns 1 x 2 x 37 x 50 for images of 1 x 1 x 37 x 50; expected 1 x 37 x 50",
        ),
        (None, [("Neg", ["x"], "n"), ("Sqrt", ["n"], "y")], "amplitude", "is NaN, where the data"),
        (None, [("MatMul", ["x", "x"], "y")], "amplitude", "fails on images of 1 x 37 x 50: "),
        (None, None, "fft, amplitude", "After fft"),
    ],
)
def test_a_model_that_does_not_fit_gets_a_sentence_and_nothing_is_written(
    values, shape, nodes, stages, sentence
):
    model = write_onnx("m.onnx", nodes or [("Sigmoid", ["x"], "y")], shape or ["n", 1, "h", "w"])
    assert sentence in refusal("flag", "a.npy", model, pipeline(stages), "-o", "flags.npy")
    assert not list(Path().glob("*flags*"))


def test_mistakes_in_naming_a_model_get_a_sentence():
    model = write_limit("m.onnx", 1)
    assert "holds no pipeline" in refusal("flag", model, "--score", status=2)
    assert "are complex; add a channels" in refusal("flag", model, "--pipeline=raw", "--score")
    two = write_onnx("two.onnx", [("Add", ["x", "z"], "y")], inputs=("x", "z"))
    assert refusal("flag", two, "--score") == "two.onnx takes 2 inputs; expected only the images."
    Path("cut.onnx").write_bytes(Path("m.onnx").read_bytes()[:40])
    assert refusal("flag", "--model=cut.onnx", "--score").startswith("cut.onnx cannot be loaded: ")
    Path("notes").write_text("hello")
    assert refusal("flag", "--model=notes", "--score").startswith("notes is neither ONNX")
    assert "m.onnx" in refusal("flag", model, "--score", "-o", "m.onnx", "--overwrite")


def test_exported_programs_and_torchscript_give_the_same_flags(values):
    torch = pytest.importorskip("torch")
    network = torch.nn.Sequential(torch.nn.Conv2d(1, 1, 1), torch.nn.Sigmoid()).eval()
    torch.nn.init.ones_(network[0].weight)
    torch.nn.init.constant_(network[0].bias, -3)
    example = torch.zeros(4, 1, 16, 16)
    torch.export.save(torch.export.export(network, (example,)), "m.pt2")
    names = ["m.pt2"]
    if hasattr(torch.jit, "trace"):
        torch.jit.trace(network, example).save("script.pt")
        names.append("script.pt")
    else:
        with zipfile.ZipFile("script.pt", "w") as archive:
            archive.writestr("script/constants.pkl", b"")
        assert "no longer runs" in refusal("flag", "--model=script.pt", "--score")
    for name in names:
        flags = flags_of(f"--model={name}", pipeline("patches: {size: 16}"))
        np.testing.assert_array_equal(flags, values >= 3)


class Trap:
    def __reduce__(self):
        return os.mkdir, ("sprung",)


def test_nothing_but_the_named_model_is_run(values):
    with zipfile.ZipFile("checkpoint.pt", "w") as archive:
        archive.writestr("checkpoint/data.pkl", pickle.dumps(Trap()))
    assert "no network to run" in refusal("flag", "--model=checkpoint.pt", "--score")
    refusal("flag", "--pipeline=checkpoint.pt", "--score")
    Path("p.yaml").write_text("model: checkpoint.pt\nstages: []")
    assert "model" in refusal("flag", "--pipeline=p.yaml", "--score")
    for name in ("numpy", "onnxruntime", "rfiscope", "json"):
        Path(f"{name}.py").write_text("import os; os.mkdir('sprung')")
    assert flags_of(write_limit("m.onnx", 3), pipeline("amplitude")).any()
    assert not Path("sprung").exists()


def fake_python(script):
    Path("python").write_text(f"#!/bin/sh\n{script}\n")
    Path("python").chmod(0o755)
    return "--python=./python"


def test_a_python_that_is_missing_or_crashes_gets_a_sentence():
    options = ("flag", write_limit("m.onnx", 1), "--score")
    assert "'./none' cannot be started (no such file" in refusal(*options, "--python=./none")
    crashing = fake_python("echo first; echo 'Out of luck.' >&2; kill -SEGV $$")
    assert refusal(*options, crashing) == (
        "The network's process, ./python, has ended "
        "(segmentation fault; it last printed: Out of luck)."
    )


def test_ctrl_c_ends_a_network_that_hangs():
    os.mkfifo("alive")
    options = (write_limit("m.onnx", 1), fake_python("exec sleep 1000 > alive"))
    process = subprocess.Popen(command("flag", *options, "--score"), stderr=subprocess.PIPE)
    with Path("alive").open() as pipe:
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == -signal.SIGINT
        # The pipe ends when its writer does.
        assert select.select([pipe], [], [], 30)[0] == [pipe]
