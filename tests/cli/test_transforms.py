"""Deformation, resampling and FFT from a pipeline file, against NumPy and SciPy."""

import h5py
import numpy as np
import pytest
from product import export, export_refusal, run, stored
from scipy import ndimage, signal


@pytest.fixture
def pipeline(tmp_path):
    def write(stages):
        path = tmp_path / "pipeline.yaml"
        path.write_text(f"stages: [{stages}]")
        return f"--pipeline={path}"

    return write


def save(path, array):
    np.save(path, array)
    return path


def observation(tmp_path, channels=128, times=64):
    path = tmp_path / "observation.uvh5"
    run("simulate", "-o", path, "--antennas=2", f"--channels={channels}", f"--times={times}")
    return path


def put_source(path, *, delay_s, rate_hz=0.0, descending=False):
    """Replaces the data by a point source in noise, and one channel by flagged RFI."""
    with h5py.File(path, "r+") as file:
        header = file["Header"]
        if descending:
            header["freq_array"][...] = header["freq_array"][...][..., ::-1]
        hertz = header["freq_array"][...].ravel()
        seconds = (header["time_array"][...] - header["time_array"][0]) * 86400
        data = file["Data/visdata"]
        turns = delay_s * hertz + rate_hz * seconds[:, None]
        values = np.exp(2j * np.pi * turns).reshape(*data.shape[:-1], 1)
        values = values + np.random.default_rng(0).normal(0, 0.3, data.shape)
        flags = np.zeros(data.shape, bool)
        values[..., 40, :], flags[..., 40, :] = 1e6, True
        data[...], file["Data/flags"][...] = values.astype(data.dtype), flags


def coordinates(dataset, axis, image=0):
    """The name, the unit and the values along an axis of an image before its view."""
    axes = dataset.axes
    length = dataset.labels.shape[1 + axis]
    values = axes["first"][image, axis] + axes["step"][image, axis] * np.arange(length)
    return axes["name"][axis].decode(), axes["unit"][axis].decode(), values


@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize("delay_ns", [310, -170])
def test_the_delay_preset_peaks_at_the_true_delay(tmp_path, delay_ns, descending):
    path = observation(tmp_path)
    put_source(path, delay_s=delay_ns * 1e-9, descending=descending)
    dataset = export(path, "--baseline=0-1", "--pol=XX", "--pipeline=delay")
    name, unit, delays = coordinates(dataset, 0)
    assert (name, unit) == ("delay", "ns")
    assert (
        dataset.warnings
        == "rfiscope: warning: No sample is labelled, since fft clears the labels.\n"
    )
    peaks = delays[dataset.images[0, 0].argmax(axis=0)]
    assert np.abs(peaks - delay_ns).max() < abs(delays[1] - delays[0])
    assert not dataset.labels.any()


def test_time_becomes_fringe_rate_also_after_averaging(tmp_path, pipeline):
    path = observation(tmp_path, times=256)
    put_source(path, delay_s=0, rate_hz=-4e-3)
    stages = "blank, block_mean: {factor: [1, 2]}, fft: {axes: time, shift: true}"
    dataset = export(path, "--baseline=0-1", "--pol=XX", pipeline(stages))
    name, unit, rates = coordinates(dataset, 1)
    assert (name, unit) == ("fringe_rate", "mHz")
    assert abs(rates[np.abs(dataset.images[0, 3]).argmax()] + 4) <= (rates[1] - rates[0]) / 2
    assert not dataset.valid[0, 40].any()


def test_axes_follow_resampling_and_are_void_after_a_rotation(tmp_path, pipeline):
    path = observation(tmp_path)
    with h5py.File(path) as file:
        hertz = file["Header/freq_array"][...].ravel()
    stages = "block_mean: {factor: 4}, patches: {size: 16}, augment: {views: [3]}"
    dataset = export(path, pipeline(stages))
    name, unit, values = coordinates(dataset, 0, image=1)
    assert (name, unit) == ("frequency", "Hz")
    np.testing.assert_allclose(values, hertz.reshape(-1, 4).mean(axis=1)[16:], rtol=1e-12)
    assert dataset.origin["channel"][:2] == [0, 64]
    turned = export(path, "--set=deform.rotate.angle=10")
    assert np.isnan(turned.axes["step"]).all()


def test_an_uneven_axis_draws_a_warning(tmp_path, pipeline):
    path = observation(tmp_path)
    assert "uneven" not in export(path, pipeline("fft: {axes: time}")).warnings
    with h5py.File(path, "r+") as file:
        times = file["Header/time_array"][...]
        file["Header/time_array"][...] = times + 0.01 * (times > np.median(times))
    assert (
        "the time axis is unevenly spaced" in export(path, pipeline("fft: {axes: time}")).warnings
    )
    assert "uneven" not in export(path, pipeline("fft: {axes: frequency}")).warnings


@pytest.mark.parametrize(
    ("ours", "theirs"), [("hann", "hann"), ("Blackman_Harris", "blackmanharris")]
)
def test_windows_are_scipys(tmp_path, pipeline, ours, theirs):
    data = np.random.default_rng(1).normal(size=(50, 37)).astype(np.float32)
    dataset = export(
        save(tmp_path / "a.npy", data),
        pipeline(f"fft: {{axes: [0, 1], kind: r2c, window: {ours}}}"),
    )
    expected = np.fft.rfft2(data * np.outer(*(signal.get_window(theirs, n) for n in data.shape)))
    np.testing.assert_allclose(dataset.images[0], expected, atol=1e-5 * np.abs(expected).max())


@pytest.mark.parametrize(("kind", "full_scale"), [("i1", 2**7), ("u1", 2**8), (">i2", 2**15)])
def test_integers_are_scaled_on_request(tmp_path, pipeline, kind, full_scale):
    data = np.random.default_rng(2).integers(0, 100, (9, 20)).astype(kind)
    path = save(tmp_path / "a.npy", data)
    for scale, divisor in (("false", 1), ("true", full_scale)):
        spectrum = export(path, pipeline(f"fft: {{scale_integers: {scale}}}")).images[0]
        np.testing.assert_allclose(spectrum * divisor, np.fft.fft(data), atol=1e-3)


def test_three_channels_rescale_to_sams_size(tmp_path):
    arguments = (observation(tmp_path, times=128), "--baseline=0-1", "--pol=XX")
    small = export(*arguments)
    saved = tmp_path / "large.yaml"
    saved.write_text(small.attributes["pipeline"] + "  - rescale: {shape: 1024}\n")
    large = export(*arguments, f"--pipeline={saved}")
    expected = ndimage.zoom(small.images, (1, 1, 8, 8), order=1, mode="nearest", grid_mode=True)
    np.testing.assert_allclose(large.images, expected, atol=1e-5)
    assert np.array_equal(large.labels, small.labels.repeat(8, axis=1).repeat(8, axis=2))


def test_a_cube_deforms_in_three_dimensions(tmp_path, pipeline):
    cube = np.random.default_rng(3).normal(size=(12, 30, 21)).astype(np.float32)
    path = save(tmp_path / "cube.npy", cube)
    labels = save(tmp_path / "labels.npy", cube > 1)
    steps = "rotate: {angle: 25, axes: [slice, time]}"
    dataset = export(
        path, "--cube", f"--labels={labels}", pipeline(f"deform: {{steps: [{steps}]}}")
    )
    turn = {"angle": 25, "axes": (0, 2), "reshape": False, "mode": "grid-constant"}
    np.testing.assert_allclose(dataset.images[0], ndimage.rotate(cube, order=1, **turn), atol=1e-5)
    assert np.array_equal(dataset.labels[0], ndimage.rotate(cube > 1, order=0, **turn))
    assert np.array_equal(stored(path, "--cube").images, [cube])
    shifted = export(path, "--cube", "--set=deform.translate.shift=[2,0,0]")
    assert np.array_equal(shifted.images[0, 2:], cube[:-2])


def test_alike_copies_of_a_cube_have_all_its_slices(tmp_path, pipeline):
    cube = np.random.default_rng(3).normal(size=(4, 8, 8)).astype(np.float32)
    dataset = export(save(tmp_path / "cube.npy", cube), "--cube", pipeline("deform: {copies: 2}"))
    assert np.array_equal(dataset.images, [cube, cube])
    assert not dataset.labels.any()


def test_what_is_no_cube_or_takes_none_is_refused(tmp_path):
    cube = save(tmp_path / "cube.npy", np.ones((3, 4, 5)))
    assert export_refusal(cube, "--cube", "--pipeline=default").startswith(
        "Stage 1 (blank): only deform and fft"
    )
    assert "--cube" in export_refusal(save(tmp_path / "flat.npy", np.ones((4, 5))), "--cube")
    assert "plain arrays" in export_refusal(observation(tmp_path), "--cube")


def test_a_zero_factor_names_its_stage_and_what_would_do(pipeline):
    for stages in ("decimate: {factor: 0}", "deform: {steps: [scale: {factor: [1, 0]}]}"):
        sentence = export_refusal(pipeline(stages))
        assert stages.split(":")[0] in sentence
        assert "factor has '0'; expected" in sentence


DRAWN = "deform: {copies: 3, mode: wrap, steps: [translate: {shift: [0, {min: -20, max: 20}]}]}"


def test_draws_depend_on_the_waterfall_and_not_on_the_selection(tmp_path, pipeline):
    path = observation(tmp_path)
    drawn = pipeline("amplitude, " + DRAWN)
    whole = export(path, drawn)
    (tmp_path / "moved").mkdir()
    part = export(path.rename(tmp_path / "moved" / path.name), drawn, "--baseline=0-1", "--pol=YY")
    assert part.origin["copy"] == [0, 1, 2]
    rows = [row == (0, 1, "YY") for row in whole.origins("ant1", "ant2", "pol")]
    assert np.array_equal(whole.images[rows], part.images)
    assert len(set(whole.axes["first"][:, 1])) > len(whole.images) / 2
    assert "{min: -20, max: 20}" in whole.attributes["pipeline"]


def test_a_seeds_draws_never_change(tmp_path, pipeline):
    ramp = save(tmp_path / "ramp.npy", np.tile(np.arange(101.0), (9, 1)))
    np.testing.assert_allclose(
        export(ramp, pipeline(DRAWN)).images[:, 0, 50], [36.770714, 69.02515, 33.960373], atol=1e-4
    )
    steps = "flip: {probability: 0.5}, elastic: {sigma: 2, alpha: 20}"
    bent = export(ramp, pipeline(f"deform: {{copies: 4, steps: [{steps}]}}"), "--set=seed=7")
    np.testing.assert_allclose(
        bent.images[:, 4, 30], [71.51811, 29.582344, 28.922539, 30.16201], atol=1e-4
    )


def test_a_plain_array_s_axes_count_from_its_start_whatever_is_selected():
    channel, time = np.indices((50, 60), np.float32)
    np.save("a.npy", channel + 1j * time)
    made = export("a.npy", "--pipeline=raw", "--freq=10-40ch", "--time=20-50int")
    corner = made.images[0].flat[0]
    assert made.axes["first"].tolist() == [[corner.real, corner.imag]] == [[10, 20]]
