"""Trains a small network on an exported dataset, scores it, and turns its output into flags.

    python train.py [OBSERVATION...]

It needs PyTorch, and rfiscope on the PATH. It writes into the present directory.
"""

import subprocess
import sys
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
STEPS = 300


def rfiscope(command: str, options: str) -> None:
    subprocess.run(
        ["rfiscope", command, *sys.argv[1:], *options.split(), "--overwrite"], check=True
    )


def load(directory: str, name: str) -> Tensor:
    return torch.from_numpy(np.load(Path(directory, f"{name}.npy"), mmap_mode="c"))


def train(directory: str) -> nn.Module:
    images, labels, valid = (load(directory, name) for name in ("images", "labels", "valid"))
    layers: list[nn.Module] = []
    for inputs, reach in ((3, 1), (16, 2), (16, 4)):
        layers += [nn.Conv2d(inputs, 16, 3, padding=reach, dilation=reach), nn.ReLU()]
    network = nn.Sequential(*layers, nn.Conv2d(16, 1, 1), nn.Flatten(1, 2)).to(DEVICE)
    optimiser = torch.optim.Adam(network.parameters(), 1e-2)
    for chosen in torch.randint(len(images), (STEPS, 16)):
        image, label, weight = (
            array[chosen].to(DEVICE).float() for array in (images, labels, valid)
        )
        loss = nn.functional.binary_cross_entropy_with_logits(network(image), label, weight)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    return network


def predict(network: nn.Module, directory: str) -> Tensor:
    with torch.no_grad():
        batches = load(directory, "images").split(64)
        return torch.cat([network(batch.to(DEVICE)).sigmoid().cpu() for batch in batches])


torch.manual_seed(0)
rfiscope("fit", "--set patches.size=48 -o tuned.yaml")
rfiscope("export", "--pipeline tuned.yaml --format npy --split train=0.8,test=0.2 -o data")
trained = train("data/train")

counted = load("data/test", "valid") == 1
found, true = (
    predict(trained, "data/test")[counted] >= 0.5,
    load("data/test", "labels")[counted] == 1,
)
print(
    f"F1 on the test split: {2 * (found & true).sum() / (found.sum() + true.sum()):.3f}", flush=True
)

rfiscope("export", "--pipeline data --inference --format npy -o everything")
np.save("predictions.npy", predict(trained, "everything").numpy())
rfiscope("flag", "--predictions predictions.npy --from everything --threshold 0.5 -o flags.h5")
