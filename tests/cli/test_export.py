import resource
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
import yaml
from numpy.testing import assert_allclose, assert_array_equal
from observations import observation
from product import Dataset, command, export, export_refusal, refusal, run, stored

ONE = ["--baseline=0-1", "--pol=XX"]


def files_here():
    return sorted(path.name for path in Path().iterdir())


def test_the_layout():
    dataset = export(*ONE)
    assert (dataset.images.shape, dataset.images.dtype) == ((16, 3, 128, 128), np.float32)
    for plane in (dataset.labels, dataset.valid):
        assert (plane.shape, plane.dtype) == ((16, 128, 128), np.uint8)
    assert set(dataset.origin) == {
        "file",
        "ant1",
        "ant2",
        "index",
        "pol",
        "spw",
        "channel",
        "time",
        "view",
        "copy",
    }
    assert dataset.attributes["format_version"] == 1
    assert run("--version").stdout == f"rfiscope {dataset.attributes['rfiscope_version']}\n"
    assert dataset.warnings == ""


def test_the_default_preset_against_numpy():
    raw = stored(*ONE).images[0].astype(complex)
    amplitude = np.abs(raw)
    log = np.log10(np.maximum(amplitude / np.quantile(amplitude, 0.5, method="lower"), 0.1))
    steps = [np.diff(log, axis=axis, prepend=log.take([0], axis)) for axis in (0, 1)]
    channels = np.clip([np.hypot(*steps), (log + 1) / 4, np.angle(raw) / (2 * np.pi) + 0.5], 0, 1)
    expected = ((channels.T - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]).T
    dataset = export(*ONE)
    for image, (row, col) in zip(dataset.images, dataset.origins("channel", "time"), strict=True):
        assert_allclose(image, expected[:, row : row + 128, col : col + 128], atol=2e-5, rtol=0)


def test_order_and_origins():
    observations = {
        "b.uvh5": observation(seed=1),
        "a.uvh5": observation(frequencies=2e8 + 1e6 * np.arange(6)),
    }
    for name, data in observations.items():
        data.write_uvh5(name)
    Path("p.yaml").write_text("stages: [patches: {size: 4}, augment: {views: [3, 0]}]")
    dataset = export(*observations, "--pipeline=p.yaml", "--baseline=12-7,3-7")
    assert dataset.sources == list(observations)
    origins = dataset.origins("file", "ant1", "ant2", "pol", "channel", "time", "view")
    assert origins == [
        (file, *pair, pol, row, col, view)
        for file in (0, 1)
        for pair in [(3, 7), (7, 12)]
        for pol in ("XX", "YY")
        for row in (0, 2)
        for col in (0, 1)
        for view in (3, 0)
    ]
    for image, (file, *key, row, col, view) in zip(dataset.images, origins, strict=True):
        patch = observations[dataset.sources[file]].get_data(*key).T[row : row + 4, col : col + 4]
        assert_array_equal(image, patch.T[::-1] if view == 3 else patch)


def test_the_stored_pipeline_remakes_the_dataset():
    dataset = export(
        *ONE,
        "--set=deform.rotate.angle=12.3",
        "--set=deform.mode=constant",
        "--set",
        "stretch.function=sqrt",
    )
    stages = yaml.safe_load(dataset.attributes["pipeline"])["stages"]
    assert stages[2]["stretch"]["function"] == "sqrt"
    Path("p.yaml").write_text(dataset.attributes["pipeline"])
    assert_array_equal(export(*ONE, "--pipeline=p.yaml").images, dataset.images)
    assert 0.8 < dataset.valid.mean() < 0.95


def test_no_labels_draw_a_warning():
    run("simulate", "-o", "a.uvh5", "--times=8", "--truth=truth.h5")
    assert export("a.uvh5").warnings.startswith("rfiscope: warning: No sample is labelled")


def test_nothing_is_replaced_unasked():
    Path("out.h5").write_text("precious")
    assert "out.h5 exists" in refusal("export", *ONE, "-o", "out.h5")
    refusal("export", "missing.uvh5", "-o", "out.h5", "--overwrite")
    assert Path("out.h5").read_text() == "precious"
    run("export", *ONE, "-o", "out.h5", "--overwrite")
    assert len(Dataset.read("out.h5").images) == 16
    assert files_here() == ["out.h5"]


def test_an_input_is_never_replaced():
    observation().write_uvh5("a.uvh5")
    assert "one of the inputs" in refusal("export", "a.uvh5", "-o", "./a.uvh5", "--overwrite")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_export_harms_nothing(stop):
    Path("out.h5").write_text("precious")
    arguments = ["export", "-o", "out.h5", "--overwrite", "--set=patches.stride=32"]
    with subprocess.Popen(command(*arguments), stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and not any(
            path.stat().st_size > 1e6 for path in Path().glob("*.partial/*")
        ):
            time.sleep(0.005)
        process.send_signal(stop)
    assert process.returncode == -stop
    assert Path("out.h5").read_text() == "precious"
    assert set(files_here()) <= {"out.h5", "out.h5.partial"}


def test_a_write_that_fails_leaves_nothing():
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10**6, 10**6))

    assert export_refusal(preexec_fn=limit_file_size).endswith("dataset.h5: file too large.")


def test_mixed_shapes_are_refused_with_the_mend():
    sentence = export_refusal("--set=patches.size=[64, 32]", "--set=augment.views=[0, 2]")
    assert "both 3 x 64 x 32 and 3 x 32 x 64" in sentence
    assert "no transposing view" in sentence


def test_only_a_dataset_for_training_needs_labels():
    np.save("a.npy", np.random.default_rng(0).random((128, 128), np.float32))
    assert "No sample is labelled" in export("a.npy").warnings
    assert "No sample is labelled" not in export("a.npy", "--inference").warnings
