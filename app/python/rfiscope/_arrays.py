"""NumPy arrays and PyTorch tensors, as the engine takes and gives them."""

import functools
import sys
from typing import Any

import numpy as np

Array = Any
Loan = tuple[Array, int, tuple[int, ...], bool, int]
"""A contiguous array, its address and shape, whether it is complex, and its GPU or -1."""


class NumPy:
    stream = 0

    def data(self, array: Array, name: str) -> Array:
        array = self._numbers(array, name)
        return self._plain(array, np.complex64 if array.dtype.kind == "c" else np.float32)

    def labels(self, array: Array) -> Array:
        array = self._numbers(array, "labels")
        small = array.dtype in (np.bool_, np.uint8)
        return self._plain(array if small else array != 0, None).view(np.uint8)

    def is_complex(self, array: Array) -> bool:
        return bool(array.dtype.kind == "c")

    def empty(self, shape: tuple[int, ...], dtype: str) -> Array:
        return np.empty(shape, dtype)

    def lend(self, array: Array) -> Loan:
        return array, array.ctypes.data, array.shape, self.is_complex(array), -1

    def on_host(self, array: Array) -> Array:
        return array

    def from_host(self, array: Array) -> Array:
        return array

    @staticmethod
    def _numbers(array: Array, name: str) -> Array:
        if isinstance(array, np.ma.MaskedArray):
            raise TypeError(
                f"{name} is a masked array; give its mask as labels, or fill it with NaN."
            )
        if not isinstance(array, np.ndarray) or array.dtype.kind not in "biufc":
            kind = (
                f"an array of {array.dtype}"
                if isinstance(array, np.ndarray)
                else f"a {type(array).__name__}"
            )
            raise TypeError(
                f"{name} is {kind}; expected a NumPy array of numbers, or tensors throughout."
            )
        return array

    @staticmethod
    def _plain(array: Array, dtype: Any) -> Array:
        with np.errstate(over="ignore"):  # What float32 cannot hold becomes invalid.
            return np.require(array, dtype, ["C", "A", "E"])


class Torch:
    def __init__(self, torch: Any, device: Any) -> None:
        if device.type not in ("cpu", "cuda"):
            raise ValueError(f"The tensor is on {device}; expected the CPU or CUDA.")
        self._torch, self._device = torch, device
        self._gpu = device.index if device.type == "cuda" else -1

    @property
    def stream(self) -> int:
        # torch.cuda.current_stream takes longer than a small batch's kernel. This is the call that
        # torch.compile's own code makes.
        return int(self._torch._C._cuda_getCurrentRawStream(self._gpu)) if self._gpu >= 0 else 0

    def data(self, tensor: Array, name: str) -> Array:
        dtype = self._torch.complex64 if tensor.is_complex() else self._torch.float32
        if tensor.requires_grad or tensor.dtype != dtype or tensor.is_conj() or tensor.is_neg():
            tensor = tensor.detach().to(dtype).resolve_conj().resolve_neg()
        return tensor.contiguous()

    def labels(self, tensor: Array) -> Array:
        if not isinstance(tensor, self._torch.Tensor):
            raise TypeError(f"labels is a {type(tensor).__name__}; expected a tensor, as data is.")
        if tensor.device != self._device:
            raise ValueError(f"labels is on {tensor.device}, and data on {self._device}.")
        small = tensor.dtype in (self._torch.uint8, self._torch.bool)
        return (tensor if small else tensor != 0).contiguous()

    def is_complex(self, tensor: Array) -> bool:
        return bool(tensor.is_complex())

    def empty(self, shape: tuple[int, ...], dtype: str) -> Array:
        return self._torch.empty(*shape, dtype=getattr(self._torch, dtype), device=self._device)

    def lend(self, tensor: Array) -> Loan:
        return tensor, tensor.data_ptr(), tensor.shape, tensor.is_complex(), self._gpu

    def on_host(self, tensor: Array) -> Array:
        return tensor.cpu().numpy()

    def from_host(self, array: Array) -> Array:
        return self._torch.from_numpy(array).to(self._device)


_torch_on = functools.cache(Torch)


def library_of(array: Array) -> NumPy | Torch:
    """Returns the array's adapter. It never imports PyTorch: a caller with a tensor already has."""
    torch = sys.modules.get("torch")
    if torch is not None and isinstance(array, torch.Tensor):
        return _torch_on(torch, array.device)
    return NumPy()
