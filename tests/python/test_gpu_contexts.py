"""The module uses a tensor's own GPU, and leaves the others alone."""

import ctypes
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import rfiscope


def test_a_call_leaves_the_threads_cuda_context_as_it_was():
    """A thread without one must not get GPU 0's, since the tensor may be on another GPU."""
    torch = pytest.importorskip("torch")
    if not torch.cuda.is_available():
        pytest.skip("there is no GPU")
    driver = ctypes.CDLL("libcuda.so.1")
    last_gpu = torch.cuda.device_count() - 1

    def context_after(call):
        call()
        context = ctypes.c_void_p()
        assert driver.cuCtxGetCurrent(ctypes.byref(context)) == 0
        return context.value

    def use_gpu():
        assert rfiscope._engine.gpu_obstacle(last_gpu) == ""

    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(context_after, use_gpu).result() is None


def test_a_tensor_on_the_second_gpu_makes_no_context_on_the_first():
    torch = pytest.importorskip("torch")
    if torch.cuda.device_count() < 2:
        pytest.skip("there are not two GPUs")
    script = """
import rfiscope, torch
rfiscope.Pipeline.load("default")(torch.rand(256, 256, dtype=torch.complex64, device="cuda:1"))
assert not torch._C._cuda_hasPrimaryContext(0)
"""
    package = {"PYTHONPATH": str(Path(rfiscope.__file__).parents[1])}
    subprocess.run([sys.executable, "-c", script], env=os.environ | package, check=True)
