"""The built-in U-Net, its loss and its optimiser, and the example that trains on the stream."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import rfiscope
from product import PROGRAM, ROOT

torch = pytest.importorskip("torch")
from rfiscope._training import Adam, Trainer, augmented, best_threshold  # noqa: E402
from rfiscope.torch import Batch  # noqa: E402


def random_batch(device="cpu"):
    random = torch.Generator().manual_seed(0)
    images, labels, valid = torch.rand(3, 4, 1, 20, 13, generator=random).to(device)
    return Batch(images, (labels[:, 0] < 0.2).byte(), (valid[:, 0] < 0.7).byte())


def test_neither_the_values_nor_the_labels_of_invalid_samples_teach_anything(device):
    batch = random_batch(device)
    invalid = batch.valid == 0
    other = Batch(batch.images + 50 * invalid[:, None], batch.labels ^ invalid, batch.valid)
    losses = []
    for each in (batch, other, batch._replace(labels=batch.labels ^ batch.valid)):
        torch.manual_seed(0)
        trainer = Trainer(1, "small", 10, device)
        losses.append([float(trainer.step(each)) for _ in range(3)])
    assert losses[1] == pytest.approx(losses[0], rel=1e-3)
    assert losses[2] != pytest.approx(losses[0], rel=0.1)


def test_importing_pytorch_first_does_not_change_a_fourier_transform():
    images = "rfiscope.Pipeline.load('delay')(*rfiscope.open()[2]).images"
    script = f"import {{}}; print(hash({images}.tobytes()))"
    environment = os.environ | {
        "PYTHONPATH": str(Path(rfiscope.__file__).parents[1]),
        "PYTHONHASHSEED": "0",
    }
    alone, after = (
        subprocess.check_output([sys.executable, "-c", script.format(names)], env=environment)
        for names in ("rfiscope", "torch, rfiscope")
    )
    assert alone == after


def test_adam_takes_pytorchs_steps():
    ours, theirs = (torch.linspace(-1, 1, 7, requires_grad=True) for _ in range(2))
    optimiser, reference = Adam([ours]), torch.optim.Adam([theirs], 0.01)
    for step in range(30):
        theirs.grad = torch.cos(step * torch.arange(7.0))
        reference.step()
        optimiser.step([theirs.grad], 0.01)
    torch.testing.assert_close(ours, theirs)


def test_augmentation_moves_the_images_and_their_masks_together():
    _, labels, valid = random_batch()
    torch.manual_seed(0)
    batches = [augmented(Batch((labels + 2.0 * valid)[:, None], labels, valid)) for _ in range(40)]
    for images, labels, valid in batches:
        torch.testing.assert_close(images[:, 0], labels + 2.0 * valid)
    assert {batch.labels.shape[1] for batch in batches} == {20, 13}
    assert len({batch.labels.numpy().tobytes() for batch in batches}) > 35


@pytest.mark.parametrize(
    ("clean", "rfi", "expected"), [(0.1, 0.305, 0.3), (0.1, 0.9, 0.5), (0.695, 0.9, 0.7)]
)
def test_the_threshold_is_the_nearest_to_a_half_that_parts_the_labels(clean, rfi, expected):
    _, labels, valid = random_batch()
    batch = Batch(torch.where(labels == 1, rfi, clean)[:, None], labels, valid)
    assert best_threshold(lambda each: each[:, 0].logit(), iter([batch])) == expected


@pytest.mark.unsanitized
def test_the_example_learns_and_flags():
    environment = os.environ | {
        "PATH": f"{PROGRAM.parent}:{os.environ['PATH']}",
        "PYTHONPATH": str(Path(rfiscope.__file__).parents[1]),
    }
    example = [sys.executable, ROOT / "examples/train.py"]
    printed = subprocess.run(example, env=environment, check=True, capture_output=True, text=True)
    assert float(printed.stdout.split("F1 on the held-out times: ")[1].split()[0]) > 0.8
    assert rfiscope.open(labels="flags.h5")[0][1].any()
