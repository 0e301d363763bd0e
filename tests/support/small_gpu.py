"""Runs a command as if the GPU were a small desktop card.

    python tests/support/small_gpu.py ctest --test-dir build -R 'cuda$'

It holds all but 4 GB of the first GPU's memory, and caps a block's shared memory at 64 KB.
"""

import ctypes
import os
import subprocess
import sys

SPARED_BYTES = 4 * 10**9

driver = ctypes.CDLL("libcuda.so.1")
context, held = ctypes.c_void_p(), ctypes.c_void_p()
free, total = ctypes.c_size_t(), ctypes.c_size_t()
assert driver.cuInit(0) == 0
assert driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0) == 0
assert driver.cuCtxSetCurrent(context) == 0
assert driver.cuMemGetInfo_v2(ctypes.byref(free), ctypes.byref(total)) == 0
if free.value > SPARED_BYTES:
    assert driver.cuMemAlloc_v2(ctypes.byref(held), ctypes.c_size_t(free.value - SPARED_BYTES)) == 0
sys.exit(subprocess.call(sys.argv[1:], env=os.environ | {"RFISCOPE_TEST_SHARED_BYTES": "65536"}))
