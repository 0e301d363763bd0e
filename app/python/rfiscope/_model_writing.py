"""Saves a trained U-Net as ONNX or as a PyTorch exported program."""

import copy
import json
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from rfiscope._models import METADATA_KEY, METADATA_VERSION


class Probabilities(nn.Module):  # type: ignore[misc]
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, images: Tensor) -> Tensor:
        return self.network(images).sigmoid()


def save(
    network: nn.Module, channels: int, metadata: dict[str, Any], path: Path, as_onnx: bool
) -> None:
    """The saved network takes any number of images of any size, on any device."""
    module = Probabilities(copy.deepcopy(network).cpu()).eval()
    free = torch.export.Dim.AUTO
    program = torch.export.export(
        module, (torch.zeros(3, channels, 72, 40),), dynamic_shapes=({0: free, 2: free, 3: free},)
    )
    for node in program.graph.nodes:
        node.meta.pop("stack_trace", None)  # It has this machine's paths, and models get shared.
    text = json.dumps({"version": METADATA_VERSION} | metadata)
    if as_onnx:
        converted = torch.onnx.export(
            program, input_names=["images"], output_names=["probabilities"], dynamo=True
        )
        converted.model.metadata_props[METADATA_KEY] = text
        path.write_bytes(converted.model_proto.SerializeToString())
    else:
        with path.open("wb") as file:
            torch.export.save(program, file, extra_files={METADATA_KEY: text})
