"""Answers the requests of the rfiscope programs, as compute/network/network.cpp makes them.

A request names a method of `Server` and gives its arguments. Paths come as lists of bytes, since
they need not be UTF-8. PyTorch is imported only when a request needs it.
"""

import ctypes
import math
import mmap
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from rfiscope import _models
from rfiscope._engine import Error
from rfiscope.pipeline import Pipeline

Message = dict[str, Any]
SHARED_DESCRIPTOR = 3


def _path(name: list[int]) -> Path:
    return Path(os.fsdecode(bytes(name)))


def _keep_freed_memory() -> None:
    """Otherwise a CPU spends a third of each step on mapping the same tensors again."""
    trim_threshold, most_mappings = -1, -4
    mallopt = ctypes.CDLL(None).mallopt
    mallopt(trim_threshold, 1 << 30)
    mallopt(most_mappings, 0)


class Server:
    def __init__(self, send: Callable[[Message], None]) -> None:
        self._send = send
        self._models: list[_models.Model] = []
        self._trained: dict[int, Any] = {}
        self._shared = np.empty(0, np.float32)
        _keep_freed_memory()

    def answer(self, request: Message) -> Message:
        try:
            reply: Message = getattr(self, request.pop("do"))(**request)
        except Error as problem:
            return {"error": str(problem)}
        except Exception as problem:
            return {"error": f"The network failed: {_models.first_line(problem)}."}
        return reply

    def _add(self, model: _models.Model) -> Message:
        self._models.append(model)
        return model.metadata | {"id": len(self._models) - 1, "device": model.device}

    def load(self, path: list[int], name: str, device: str) -> Message:
        return self._add(_models.load(_path(path), name, device))

    def predict(self, model: int, shape: list[int]) -> Message:
        """The images are at the start of the shared memory, and the predictions go after them."""
        count, _, rows, columns = shape
        start = math.prod(shape)
        end = start + count * rows * columns
        if len(self._shared) < end:
            self._shared = np.frombuffer(mmap.mmap(SHARED_DESCRIPTOR, 0), np.float32)
        self._models[model].predict(
            self._shared[:start].reshape(shape), self._shared[start:end].reshape(-1, rows, columns)
        )
        return {}

    def require_onnx_export(self) -> Message:
        _models.need("Writing ONNX", "torch", "onnx", "onnxscript")
        return {}

    def train(
        self,
        files: list[list[int]],
        labels: list[list[int]],
        edits: str,
        options: Message,
        pipeline: str,
        size: str,
        steps: int,
        samples_per_step: int,
        seed: int,
        augments: bool,
        device: str,
    ) -> Message:
        device = _models.torch_device(_models.need("Training", "torch"), device)
        from rfiscope import _model_writing, _training
        from rfiscope.torch import Patches

        with tempfile.NamedTemporaryFile("w", encoding="utf-8") as painted:
            painted.write(edits)
            painted.flush()
            patches = Patches(
                [_path(name) for name in files] or None,
                Pipeline.from_yaml(pipeline),
                labels=map(_path, labels),
                edits=painted.name,
                seed=seed,
                device=device,
                **options,
            )
        channels, rows, columns = patches.shape
        patches.batch_size = max(2, round(samples_per_step / (rows * columns)))
        network, threshold = _training.train(
            patches,
            size,
            steps,
            seed,
            augments,
            device,
            lambda step, loss: self._send({"news": {"step": step, "loss": loss}}),
        )
        self._trained[len(self._models)] = network
        run = _models.torch_runner(_model_writing.Probabilities(network), device)
        shape = (None, channels, None, None)
        return self._add(_models.Model("The network", run, device, shape, {"threshold": threshold}))

    def save(self, model: int, path: list[int], as_onnx: bool, metadata: Message) -> Message:
        from rfiscope import _model_writing

        channels = self._models[model].input_shape[1] or 1
        _model_writing.save(self._trained[model], channels, metadata, _path(path), as_onnx)
        return {}
