"""It needs only NumPy, so that it also runs on a bare GPU machine."""

import multiprocessing
import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import rfiscope
from formulas import any_in_block, channels, host, noise, standardized, viewed
from rfiscope import Pipeline


def pipeline_of(stages):
    return Pipeline.from_yaml(f"stages: [{stages}]")


@pytest.mark.parametrize("shape", [(64, 128), (37, 53)])
def test_it_gives_the_formula_with_gaps_and_any_kind_of_labels(given, shape):
    data = noise((3, *shape))
    data[1, 5, 7], data[2, -1, -1] = np.nan, complex(1, np.inf)
    labels = np.abs(data.real) > 1.5
    finite = np.isfinite(data)
    clean = np.where(finite, data, np.nan)
    expected = np.stack([standardized(channels(image)) for image in clean])
    expected = viewed(np.where(finite[:, None], expected, 0), 3)
    pipeline = pipeline_of("channels, augment: {views: [3]}, standardize")
    for form in (labels, labels.astype(np.uint8) * 254, labels.astype(float) / 4):
        held = given(data)
        out = pipeline(held, given(form))
        assert type(out.images) is type(held)
        np.testing.assert_allclose(host(out.images), expected, atol=2e-5)
        np.testing.assert_array_equal(host(out.labels), viewed(labels, 3))
        np.testing.assert_array_equal(host(out.valid), viewed(finite, 3))
        np.testing.assert_array_equal(host(held), data)


@pytest.mark.parametrize(
    "stages",
    [
        "",
        "normalize, stretch: {function: sqrt}",
        "deform: {order: 0, steps: [rotate: {angle: 30}]}",
        "augment, patches: {size: 40, edge: reflect}, normalize",
        "flag_sumthreshold, block_mean",
        "fft",
        "blank, fft",
        "blank, normalize, channels",
        "patches: {size: 16}, keep: {max_invalid: 0}",
        "normalize: {method: bandpass}, flag_mad, blank",
    ],
)
@pytest.mark.filterwarnings("ignore")
def test_what_stands_in_a_gap_reaches_no_stage(given, stages):
    data, labels = noise((2, 64, 64)), np.zeros((2, 64, 64), np.uint8)
    labels[:, 9] = 1
    results = []
    for filler, label in ((np.nan, 1), (complex(7, -np.inf), 255)):
        data[:, 20:23, 30] = filler
        results.append(pipeline_of(stages)(given(data), given(labels * label)))
    for first, second in zip(*results, strict=True):
        assert host(first).tobytes() == host(second).tobytes()
    assert np.isfinite(host(results[0].images)).all()
    on_cpu = pipeline_of(stages)(data, labels)
    np.testing.assert_allclose(host(results[0].images), on_cpu.images, atol=1e-3)
    np.testing.assert_array_equal(host(results[0].valid), on_cpu.valid)


def test_arrays_of_any_type_and_order_are_taken():
    data = noise((40, 30))
    expected = Pipeline.load("default")(data).images
    frozen = data.copy()
    frozen.flags.writeable = False
    for form in (
        data.astype(">c16"),
        np.asfortranarray(data),
        data[::-1].copy()[::-1],
        frozen,
        data[None],
    ):
        np.testing.assert_array_equal(Pipeline.load("default")(form).images, expected)
    assert pipeline_of("")(np.arange(6).reshape(2, 3)).images.tolist() == [[[0, 1, 2], [3, 4, 5]]]


def test_restore_undoes_views_overlaps_and_resampling(given):
    labels = np.random.default_rng(1).random((3, 45, 70)) < 0.3
    pipeline = pipeline_of("patches: {size: 32, stride: 20}, rescale: {shape: 96}, augment")
    out = pipeline(given(noise(labels.shape)), given(labels))
    assert out.origin[4 * 4 + 3][["index", "channel", "time", "view"]].tolist() == (0, 13, 20, 3)
    np.testing.assert_array_equal(host(pipeline.restore(out.labels[:, None], out.origin)), labels)
    part = host(pipeline.restore(out.labels[:1], out.origin[:1]))
    assert np.isfinite(part).sum() == np.isfinite(part[0, :32, :32]).sum() == 32 * 32


def round_trip(stages, labels):
    out = pipeline_of(stages)(noise(labels.shape), labels)
    return Pipeline.restore(out.labels, out.origin)[0]


@pytest.mark.parametrize(
    ("stages", "block"),
    [
        ("downsize", (2, 2)),
        ("downsize: {shape: 8}", (8, 8)),
        ("downsize: {shape: 16, taps: 1}, patches: {size: 5, edge: reflect}", (4, 4)),
        ("augment, downsize: {taps: 9}, augment: {name: b}, downsize: {name: c}", (4, 4)),
        ("patches: {size: 16}, augment, downsize: {shape: 4}", (4, 4)),
        ("block_mean: {factor: 9}, patches: {size: 1}", (9, 9)),
        ("patches: {size: 16}, block_mean: {factor: [1, 20]}", (1, 16)),
        ("patches: {size: 16}, patches: {name: b, size: 20, edge: zero, small: pad}", (1, 1)),
    ],
)
def test_restore_puts_each_label_on_the_samples_that_it_came_from(stages, block):
    labels = np.random.default_rng(2).random((64, 64)) < 0.4 / np.prod(block)
    np.testing.assert_array_equal(round_trip(stages, labels), any_in_block(labels, block))


def test_a_patch_s_last_block_does_not_reach_into_the_next_patch():
    labels = np.arange(20)[None] == 9
    back = round_trip("patches: {size: [1, 10]}, block_mean: {factor: [1, 8]}", labels)
    np.testing.assert_array_equal(back[0], np.isin(np.arange(20), [8, 9]))


@pytest.mark.parametrize("factor", [2, 3, 4, 7])
@pytest.mark.parametrize("length", [27, 28, 29])
@pytest.mark.parametrize("reverse", [False, True])
def test_after_a_decimation_every_sample_takes_the_nearest_that_was_kept(factor, length, reverse):
    stages = f"augment: {{views: [{int(reverse)}]}}, decimate: {{factor: {factor}}}"
    channel = np.arange(length, dtype=np.float32)
    out = pipeline_of(stages + ", patches: {size: 3}")(np.tile(channel[:, None], length))
    back = Pipeline.restore(out.images, out.origin)[0]
    nearest = np.abs(channel[:, None] - np.unique(out.images)).min(axis=1, keepdims=True)
    np.testing.assert_array_equal(np.abs(back - channel[:, None]), np.tile(nearest, length))


def random_resampling(rng):
    stages = []
    for name in "abcde":
        factor, size = rng.integers(1, 5, 2).tolist(), rng.integers(2, 10, 2).tolist()
        choices = [
            f"augment: {{name: {name}, views: [{rng.integers(4)}]}}",
            f"decimate: {{name: {name}, factor: {factor}}}",
            f"block_max: {{name: {name}, factor: {factor}}}",
            f"patches: {{name: {name}, size: {size}, small: shrink}}",
        ]
        stages.append(rng.choice(choices, p=[0.4, 0.2, 0.2, 0.2]))
    return ", ".join(stages)


@pytest.mark.parametrize(("axis", "key"), [(0, "channel"), (1, "time")])
def test_an_origin_has_the_lowest_sample_after_any_views_and_resampling(axis, key):
    rng = np.random.default_rng(axis)
    for _ in range(200):
        stages = random_resampling(rng)
        # The greatest value of a block is then that of its lowest index.
        descending = -np.indices(rng.integers(20, 41, 2), np.float32)[axis]
        out = pipeline_of(stages)(descending)
        np.testing.assert_array_equal(out.origin[key], -out.images.max(axis=(1, 2)), stages)


@pytest.mark.parametrize(
    ("stages", "channels"),
    [
        ("downsize, patches: {size: 2}", [5, 1, 0]),
        ("patches: {size: 4, edge: zero}", [5, 1, -3]),
    ],
)
def test_a_reversed_image_s_remainder_lies_at_its_lowest_channels(stages, channels):
    out = pipeline_of(f"augment: {{views: [1]}}, {stages}")(noise((9, 4)))
    assert out.origin["channel"].tolist() == channels


@pytest.mark.parametrize("step", ["translate: {shift: [-10, 0]}", "flip: {axes: [0]}"])
def test_an_origin_has_the_lowest_channel_after_a_deformation(step):
    data = np.tile(np.arange(64, dtype=np.float32)[:, None], 32)
    out = pipeline_of(f"deform: {{mode: edge, steps: [{step}]}}, patches: {{size: 32}}")(data)
    np.testing.assert_array_equal(out.origin["channel"], out.images.min(axis=(1, 2)))


def test_training_draws_follow_the_key_and_inference_has_none():
    pipeline = Pipeline.load("default").set("deform.rotate.angle={min: -40, max: 40}")
    data = noise((50, 50))
    batch = pipeline(np.stack([data, data]), key=7).images
    np.testing.assert_array_equal(pipeline(data, key=8).images[0], batch[1])
    assert (batch[0] != batch[1]).any()
    assert pipeline.for_inference()(data).valid.all()
    out = pipeline(data)
    with pytest.raises(rfiscope.Error, match="for inference"):
        pipeline.restore(out.labels, out.origin)


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_it_works_in_other_processes_after_it_has_in_this_one(start):
    pipeline, data = Pipeline.load("default"), noise((512, 512))
    expected = pipeline(data).images
    assert pickle.loads(pickle.dumps(pipeline)) == pipeline
    with multiprocessing.get_context(start).Pool(1) as pool:
        np.testing.assert_array_equal(pool.apply_async(pipeline, [data]).get(60).images, expected)


def test_other_threads_run_meanwhile():
    pipeline, data = pipeline_of("flag_sumthreshold"), noise((1024, 1024))
    inside = threading.Event()
    real_run, seen = rfiscope._engine.run, []

    def run(*arguments):
        inside.set()
        made = real_run(*arguments)
        inside.clear()
        return made

    # With so long an interval, only a call that lets go of the GIL lets this thread run.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        with pytest.MonkeyPatch.context() as patch, ThreadPoolExecutor(1) as pool:
            patch.setattr(rfiscope._engine, "run", run)
            work = pool.submit(pipeline, data)
            while not work.done():
                seen.append(inside.is_set())
                threading.Event().wait(0.001)
    finally:
        sys.setswitchinterval(interval)
    assert any(seen)


def test_a_data_loader_s_workers_can_read_and_process():
    torch = pytest.importorskip("torch")
    pipeline, observation = Pipeline.load("default"), rfiscope.open(baseline="0-1,0-2")
    expected = [pipeline(*item).images for item in observation]
    loader = torch.utils.data.DataLoader(
        observation,
        None,
        num_workers=2,
        collate_fn=lambda item: pipeline(*item).images,
        multiprocessing_context="fork",
        timeout=60,
    )
    np.testing.assert_array_equal(list(loader), expected)


def test_it_keeps_its_place_in_the_caller_s_stream():
    torch = pytest.importorskip("torch")
    if not torch.cuda.is_available():
        pytest.skip("there is no GPU")
    pipeline, source = Pipeline.load("default"), torch.tensor(noise((8, 512, 512)), device="cuda")
    expected = pipeline(source).images.sum(dim=(2, 3))
    data = torch.zeros_like(source)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        pipeline(data)
        torch.cuda._sleep(200_000_000)
        data.copy_(source)
        sums = pipeline(data).images.sum(dim=(2, 3))
        data.zero_()
        assert torch.equal(sums, expected)


def test_wrong_input_is_named():
    pipeline, data = Pipeline.load("default"), noise((8, 8))
    out = pipeline(data)
    for call, kind, words in [
        (lambda: pipeline(data[0]), ValueError, r"shape \(8,\)"),
        (lambda: pipeline(data[:0]), ValueError, "no 0"),
        (lambda: pipeline(data.tolist()), TypeError, "data is a list"),
        (lambda: pipeline(data.astype(str)), TypeError, "an array of <U"),
        (lambda: pipeline(np.ma.array(data)), TypeError, "masked array"),
        (lambda: pipeline(data, data[1:].real), ValueError, r"labels has the shape \(7, 8\)"),
        (lambda: pipeline.restore(out.images, out.origin), ValueError, r"expected \(1, 8, 8\)"),
        (lambda: pipeline.set("patches.sise=3"), rfiscope.Error, "did you mean 'size'"),
        (lambda: pipeline_of("standardize")(data), rfiscope.Error, "needs real images"),
        (lambda: pipeline_of("augment")(data[1:]), rfiscope.Error, "both 7 x 8"),
        (lambda: Pipeline.load("defualt"), rfiscope.Error, "did you mean 'default'"),
    ]:
        with pytest.raises(kind, match=words):
            call()
    with pytest.warns(UserWarning, match="logarithm"):
        pipeline.set("stretch.function=log10")(data)


def test_outputs_of_two_calls_are_not_blended():
    pipeline = pipeline_of("patches: {size: 4}")
    origin = np.concatenate([pipeline(noise((8, 8))).origin for _ in range(2)])
    with pytest.raises(ValueError, match="several calls"):
        pipeline.restore(np.zeros((8, 4, 4)), origin)


def test_a_key_may_be_numpy_s_integer():
    pipeline, data = pipeline_of("inject"), noise((64, 64))
    np.testing.assert_array_equal(
        pipeline(data, key=np.int64(3)).images, pipeline(data, key=3).images
    )
