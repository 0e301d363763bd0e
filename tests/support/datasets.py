"""Reads a dataset of any format with h5py, NumPy and Python's own zipfile and pickle."""

import io
import json
import pickle
import zipfile
from pathlib import Path

import h5py
import numpy as np

ARRAYS = ("images", "labels", "valid")
FORMATS = {"hdf5": "out.h5", "npy": "out", "torch": "out"}
STORAGES = {
    "FloatStorage": np.float32,
    "ByteStorage": np.uint8,
    "ComplexFloatStorage": np.complex64,
}


def load_pt(path):
    """As torch.load does. zipfile checks every checksum."""
    archive = zipfile.ZipFile(path)

    def rebuild(storage, offset, shape, strides, *_):
        steps = [stride * storage.itemsize for stride in strides]
        assert storage.size == np.prod(shape)
        return np.lib.stride_tricks.as_strided(storage[offset:], shape, steps)

    class Reader(pickle.Unpickler):
        def find_class(self, module, name):
            return {"_rebuild_tensor_v2": rebuild, "OrderedDict": dict, **STORAGES}[name]

        def persistent_load(self, identity):
            return np.frombuffer(archive.read(f"archive/data/{identity[2]}"), identity[1])

    assert archive.read("archive/version") == b"3\n"
    return Reader(io.BytesIO(archive.read("archive/data.pkl"))).load()


def read(path, split=""):
    """Every array by its path, with images as (N, C, H, W), and the figures."""
    path = Path(path)
    figures = ("label_share", "valid_share", "channel_mean", "channel_std")
    if path.is_file():
        with h5py.File(path) as file:
            group = file[split or "/"]
            names = [
                *ARRAYS,
                *(f"{top}/{name}" for top in ("origin", "axes", "place") for name in group[top]),
            ]
            arrays = {
                name: group[name][:] for name in names if name not in ("axes/name", "axes/unit")
            }
            return arrays | {name: np.array(group.attrs[name]) for name in figures}
    path /= split
    metadata = json.loads((path / "metadata.json").read_text())
    arrays = {
        str(file.relative_to(path))[:-4]: np.load(file, mmap_mode="r")
        for file in path.rglob("*.npy")
    }
    if metadata["storage"] == "torch":
        batches = [load_pt(path / f"batch_{i:03}.pt") for i in range(metadata["num_batches"])]
        arrays |= {name: np.concatenate([batch[name] for batch in batches]) for name in ARRAYS}
        if metadata["format"] == "preprocessed":
            arrays["images"] = np.moveaxis(arrays["images"], -1, 1)
    return arrays | {name: np.array(metadata[name]) for name in figures}


def assert_same(actual, expected):
    assert actual.keys() == expected.keys()
    for name, array in expected.items():
        if name.startswith("channel_"):
            np.testing.assert_allclose(actual[name], array, rtol=1e-12)
        else:
            np.testing.assert_array_equal(actual[name], array, name)


def contents(path):
    path = Path(path)
    files = [path] if path.is_file() else sorted(path.rglob("*"))
    return {str(file.relative_to(path)): file.read_bytes() for file in files if file.is_file()}
