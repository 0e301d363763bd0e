"""Trains a network of your own on the stream of patches, scores it, and flags with it.

    python train.py [OBSERVATION...]

It needs PyTorch, the rfiscope module, and rfiscope on the PATH. It writes pipeline.yaml, model.pt2
and flags.h5 into the present directory.
"""

import itertools
import subprocess
import sys
from pathlib import Path

import rfiscope
import torch
from rfiscope.torch import Patches
from torch import nn

FILES = sys.argv[1:]
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
STEPS = 300


def make_network(channels: int) -> nn.Module:
    """Maps (N, C, H, W) to logits (N, H, W)."""
    layers: list[nn.Module] = []
    for inputs, reach in ((channels, 1), (16, 2), (16, 4)):
        layers += [nn.Conv2d(inputs, 16, 3, padding=reach, dilation=reach), nn.ReLU()]
    return nn.Sequential(*layers, nn.Conv2d(16, 1, 1), nn.Flatten(1, 2))


def train(network: nn.Module, patches: Patches) -> None:
    optimiser = torch.optim.Adam(network.parameters(), 1e-2)
    epochs = itertools.chain.from_iterable(itertools.repeat(patches, STEPS))
    for images, labels, valid in itertools.islice(epochs, STEPS):
        loss = nn.functional.binary_cross_entropy_with_logits(
            network(images), labels.float(), weight=valid.float()
        )
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()


def f1_of(network: nn.Module, patches: Patches) -> float:
    hits = total = 0
    with torch.no_grad():
        for images, labels, valid in patches:
            found, true = network(images)[valid == 1] >= 0, labels[valid == 1] == 1
            hits += int((found & true).sum())
            total += int(found.sum() + true.sum())
    return 2 * hits / total


# Every epoch turns each patch by a new angle.
pipeline = rfiscope.Pipeline.load("residual").set("patches.size=48", "deform.rotate.angle=-10..10")
training = Patches(FILES or None, pipeline, split="train", batch_size=16)
torch.manual_seed(0)
model = make_network(training.shape[0]).to(DEVICE)
train(model, training)
held_out = Patches(FILES or None, pipeline, split="test")
print(f"F1 on the held-out times: {f1_of(model, held_out):.3f}", flush=True)

free = torch.export.Dim.AUTO
program = torch.export.export(
    nn.Sequential(model, nn.Sigmoid()).cpu().eval(),
    (torch.zeros(2, training.shape[0], 48, 40),),
    dynamic_shapes=({0: free, 2: free, 3: free},),
)
torch.export.save(program, "model.pt2")
Path("pipeline.yaml").write_text(pipeline.to_yaml())
flag = "--model model.pt2 --pipeline pipeline.yaml -o flags.h5 --overwrite"
subprocess.run(["rfiscope", "flag", *FILES, *flag.split(), "--python", sys.executable], check=True)
