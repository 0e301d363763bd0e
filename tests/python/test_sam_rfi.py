import itertools
from pathlib import Path

import numpy as np
import pytest
from formulas import channels, host, noise, standardized, viewed

torch = pytest.importorskip("torch")
sam_rfi = pytest.importorskip("rfiscope.sam_rfi")
ROOT = Path(__file__).parents[2]


def by_lower_median(z):
    return z / np.sort(np.abs(z), axis=None)[(z.size - 1) // 2]


def test_the_full_pipeline_for_one_patch_and_a_batch(device):
    data, mask = 30 * noise((2, 24, 40)), np.random.default_rng(0).random((2, 24, 40), np.float32)
    transforms = sam_rfi.create_gpu_transforms(device)
    for view, stretch, before, after in itertools.product(
        range(4), (None, "SQRT"), (False, True), (False, True)
    ):
        images, masks = transforms.full_transform_pipeline(
            torch.tensor(data), torch.tensor(mask), view, stretch, before, after
        )
        z = by_lower_median(data[1]) if before else data[1]
        z = z / np.sqrt(np.abs(z)) if stretch else z
        expected = viewed(standardized(channels(by_lower_median(z) if after else z)), view)
        assert images.device.type == masks.device.type == device
        np.testing.assert_allclose(host(images[1]), expected, atol=2e-5)
        np.testing.assert_array_equal(host(masks), viewed(mask, view))
    image, one_mask = sam_rfi.GPUTransforms(device, False).full_transform_pipeline(
        torch.tensor(data[0]), torch.tensor(mask[0]), 3
    )
    assert (image.shape, one_mask.shape) == ((3, 24, 40), (24, 40))


def test_it_gives_sam_rfi_s_own_results(device):
    h5py = pytest.importorskip("h5py")
    with h5py.File(ROOT / "tests/data/transforms.h5") as file:
        cases = [case for name, case in file.items() if name.startswith("gpu_")]
        assert len(cases) > 20
        for case in cases:
            keys = case.attrs
            stretch = keys["stretch"].decode()
            image, mask = sam_rfi.GPUTransforms(
                device, bool(keys["enable_augmentation"])
            ).full_transform_pipeline(
                torch.tensor(case["input"][:]),
                torch.tensor(case["mask"][:]),
                int(keys["augmentation_index"]),
                None if stretch == "NONE" else stretch,
                bool(keys["normalize_before_stretch"]),
                bool(keys["normalize_after_stretch"]),
            )
            error = np.abs(host(image) - case["expected"][:])
            error[..., 2, :, :] = np.minimum(
                error[..., 2, :, :], np.abs(error[..., 2, :, :] - 1 / 0.225)
            )
            assert error.max() <= keys["atol"]
            np.testing.assert_array_equal(host(mask), case["expected_mask"])


def test_the_steps_one_at_a_time(device):
    data, transforms = noise((2, 24, 40)) / 50, sam_rfi.GPUTransforms(device)
    for eps in (1e-10, 1e-2):
        unit = transforms.channel_extraction_gpu(torch.tensor(data), eps)
        np.testing.assert_allclose(
            host(unit[1].permute(2, 0, 1)), channels(data[1], eps), atol=5e-6
        )
    assert transforms.channel_extraction_gpu(torch.tensor(data[0])).shape == (24, 40, 3)
    planes = host(unit.permute(0, 3, 1, 2))
    np.testing.assert_allclose(
        host(transforms.imagenet_normalize_gpu(unit)), standardized(planes), atol=1e-6
    )
    assert transforms.imagenet_normalize_gpu(unit[0]).shape == (3, 24, 40)
    for view in range(4):
        images, masks = transforms.apply_augmentation_gpu(unit, unit[..., 0], view)
        np.testing.assert_array_equal(host(images.permute(0, 3, 1, 2)), viewed(planes, view))
        np.testing.assert_array_equal(host(masks), viewed(planes[:, 0], view))

    values = torch.tensor([[-5.0, 4], [2, 11]])
    assert transforms.normalize_by_median_gpu(values).tolist() == [[-2.5, 2], [1, 5.5]]
    assert transforms.normalize_by_median_gpu(-values).tolist() == (-values).tolist()
    np.testing.assert_allclose(
        host(transforms.apply_stretch_gpu(values, "SQRT")), [[0, 3], [7**0.5, 4]], rtol=1e-6
    )
    np.testing.assert_allclose(
        host(transforms.apply_stretch_gpu(values, "LOG10")), np.log10([[5, 4], [2, 11]]), rtol=1e-6
    )


def test_wrong_input_is_named():
    transforms, patch = sam_rfi.GPUTransforms("cpu"), torch.ones(4, 4)
    for arguments, words in [
        ((patch, patch[1:]), "mask has the shape"),
        ((patch, patch, 4), "0, 1, 2 or 3"),
        ((patch, patch, 0, "LN"), "'SQRT' or"),
    ]:
        with pytest.raises(ValueError, match=words):
            transforms.full_transform_pipeline(*arguments)
