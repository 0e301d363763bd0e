"""Loads and runs model files: ONNX, PyTorch exported programs and TorchScript."""

import importlib.util
import json
import os
import sys
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rfiscope._engine import Error

METADATA_KEY = "rfiscope.json"
METADATA_VERSION = 1
METADATA_TYPES: dict[str, Any] = {
    "version": int,
    "pipeline": str,
    "threshold": int | float,
    "invalid_as_nan": bool,
}
ONNX_TYPES = {"tensor(float16)": np.float16, "tensor(double)": np.float64}

Images = NDArray[np.float32]


def need(purpose: str, *packages: str) -> Any:
    """Imports packages that rfiscope does not bring, and returns the first."""
    missing = [name for name in packages if importlib.util.find_spec(name) is None]
    if missing:
        titles = " and ".join("PyTorch" if name == "torch" else name for name in missing)
        raise Error(
            f"{purpose} needs {titles}; run '{sys.executable} -m pip install "
            f"{' '.join(missing)}', or choose another Python."
        )
    return importlib.import_module(packages[0])


def torch_device(torch: Any, wanted: str) -> str:
    """`wanted` is the option --device."""
    if wanted == "cuda" and not torch.cuda.is_available():
        raise Error(f"The PyTorch of {sys.executable} cannot use CUDA here; use --device cpu.")
    return "cuda" if wanted != "cpu" and torch.cuda.is_available() else "cpu"


def first_line(problem: BaseException) -> str:
    """What a library's exception says, to end a sentence with. TorchScript's is its last line."""
    lines = str(problem).strip().splitlines() or [type(problem).__name__]
    return (lines[-1] if "TorchScript" in lines[0] else lines[0])[:300].rstrip(". ")


def _in_words(shape: tuple[int | None, ...]) -> str:
    return " x ".join("any" if length is None else str(length) for length in shape) or "one number"


@dataclass
class Model:
    name: str
    run: Callable[[Images], Any]
    device: str
    input_shape: tuple[int | None, ...] = (None,) * 4
    """None stands for an axis of any length."""
    metadata: dict[str, Any] = field(default_factory=dict)

    def predict(self, images: Images, out: Images) -> None:
        """Fills `out`, (N, H, W), from images (N, C, H, W)."""
        self._require_shape(images.shape[1:])
        batch = self.input_shape[0] or len(images)
        for first in range(0, len(images), batch):
            count = min(batch, len(images) - first)
            part = images[first : first + count]
            if count < batch:
                part = np.resize(part, (batch, *part.shape[1:]))
            out[first : first + count] = self._predict_batch(part)[:count]

    def _require_shape(self, image: tuple[int, ...]) -> None:
        wanted = self.input_shape[1:]
        if len(wanted) != 3:
            raise Error(
                f"{self.name} takes an array of {_in_words(self.input_shape)}; expected one of "
                "(images, image channels, height, width)."
            )
        if all(length in (None, given) for length, given in zip(wanted, image, strict=True)):
            return
        remedy = (
            "set patches.size to match, with patches.small=pad"
            if wanted[0] in (None, image[0])
            else "give it the pipeline that it was trained with"
        )
        raise Error(
            f"{self.name} takes images of {_in_words(wanted)} (image channels, height, width), "
            f"and the pipeline makes {_in_words(image)}; {remedy}."
        )

    def _predict_batch(self, images: Images) -> Any:
        try:
            result = self.run(images)
        except Exception as problem:
            raise Error(
                f"{self.name} fails on images of {_in_words(images.shape[1:])}: "
                f"{first_line(problem)}."
            ) from problem
        count, _, *sides = images.shape
        if not isinstance(result, np.ndarray) or result.dtype.kind not in "biuf":
            raise Error(f"{self.name} does not return one array of real numbers.")
        if list(result.shape) not in ([count, *sides], [count, 1, *sides]):
            raise Error(
                f"{self.name} returns {_in_words(result.shape)} for images of "
                f"{_in_words(images.shape)}; expected {_in_words((count, *sides))}, one number "
                "for each sample."
            )
        return result.reshape(count, *sides)


def torch_runner(module: Any, device: str, dtype: Any = None) -> Callable[[Images], Any]:
    torch = sys.modules["torch"]

    def run(images: Images) -> Any:
        with torch.no_grad():
            result = module(torch.from_numpy(images).to(device, dtype))
        if isinstance(result, tuple | list | dict) and len(result) == 1:
            [result] = result.values() if isinstance(result, dict) else result
        is_real = torch.is_tensor(result) and not result.is_complex()
        return result.float().cpu().numpy() if is_real else None

    return run


def _only_input(name: str, inputs: list[Any]) -> Any:
    if len(inputs) != 1:
        raise Error(f"{name} takes {len(inputs)} inputs; expected only the images.")
    return inputs[0]


def _fixed_lengths(shape: Any) -> tuple[int | None, ...]:
    return tuple(length if isinstance(length, int) and length > 0 else None for length in shape)


def _parse_metadata(name: str, text: str | bytes) -> dict[str, Any]:
    metadata: dict[str, Any] = json.loads(text or "{}")
    version = metadata.get("version", METADATA_VERSION)
    if isinstance(version, int) and version > METADATA_VERSION:
        raise Error(f"{name} was written by a later rfiscope; upgrade this one.")
    for key, value in metadata.items():
        if not isinstance(value, METADATA_TYPES.get(key, ())):
            raise Error(
                f"The {METADATA_KEY} in {name} has {key}: {json.dumps(value)[:40]}; expected only "
                "version (1), pipeline (text), threshold (a number) and invalid_as_nan (a boolean)."
            )
    return metadata


def _load_onnx(path: Path, name: str, wanted: str) -> Model:
    runtime = need(f"{name}, as an ONNX file,", "onnxruntime")
    providers = ["CPUExecutionProvider"]
    if wanted != "cpu" and "CUDAExecutionProvider" in runtime.get_available_providers():
        providers.insert(0, "CUDAExecutionProvider")
    options = runtime.SessionOptions()
    asked = os.environ.get("OMP_NUM_THREADS", "")
    options.intra_op_num_threads = int(asked) if asked.isdigit() else len(os.sched_getaffinity(0))
    # Its idle threads would take the processors from the pipeline.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = runtime.InferenceSession(path, options, providers)
    taken = _only_input(name, session.get_inputs())
    dtype = ONNX_TYPES.get(taken.type, np.float32)

    def run(images: Images) -> Any:
        results = session.run(None, {taken.name: images.astype(dtype, copy=False)})
        return results[0] if len(results) == 1 else None

    return Model(
        name,
        run,
        "cuda" if "CUDAExecutionProvider" in session.get_providers() else "cpu",
        _fixed_lengths(taken.shape or (None,) * 4),
        _parse_metadata(name, session.get_modelmeta().custom_metadata_map.get(METADATA_KEY, "")),
    )


def _load_exported(path: Path, name: str, wanted: str) -> Model:
    torch = need(f"{name}, as an exported program,", "torch")
    device = torch_device(torch, wanted)
    extras = {METADATA_KEY: ""}
    with path.open("rb") as file:
        program = torch.export.load(file, extra_files=extras)
    input_name = _only_input(name, list(program.graph_signature.user_inputs))
    [taken] = (node.meta["val"] for node in program.graph.nodes if node.name == input_name)
    program = importlib.import_module("torch.export.passes").move_to_device_pass(program, device)
    return Model(
        name,
        torch_runner(program.module(), device, taken.dtype),
        device,
        _fixed_lengths(taken.shape),
        _parse_metadata(name, extras[METADATA_KEY]),
    )


def _load_script(path: Path, name: str, wanted: str) -> Model:
    torch = need(f"{name}, as a TorchScript file,", "torch")
    if not hasattr(torch.jit, "load"):
        raise Error(
            f"{name} is TorchScript, which PyTorch {torch.__version__} no longer runs; choose a "
            "Python with an older PyTorch, or save the network with torch.export.save."
        )
    device = torch_device(torch, wanted)
    with path.open("rb") as file:
        return Model(name, torch_runner(torch.jit.load(file, device).eval(), device), device)


def load(path: Path, name: str, device: str) -> Model:
    """Goes by the file's contents. A checkpoint is refused without being unpickled."""
    try:
        if not zipfile.is_zipfile(path):
            with path.open("rb") as file:
                # ONNX has no signature, but every exporter writes the IR version, field 1, first.
                if file.read(1) != b"\x08":
                    raise Error(f"{name} is neither ONNX, an exported program nor TorchScript.")
            return _load_onnx(path, name, device)
        with zipfile.ZipFile(path) as archive:
            members = {member.rpartition("/")[2] for member in archive.namelist()}
        if members & {"archive_format", "serialized_exported_program.json"}:
            return _load_exported(path, name, device)
        if "constants.pkl" in members:
            return _load_script(path, name, device)
        raise Error(
            f"{name} holds data or weights, but no network to run; save the network with "
            "torch.export.save, or as ONNX."
        )
    except Error:
        raise
    except Exception as problem:
        raise Error(f"{name} cannot be loaded: {first_line(problem)}.") from problem
