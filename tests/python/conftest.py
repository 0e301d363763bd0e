import numpy as np
import pytest


@pytest.fixture(params=["numpy", "cpu", "cuda"])
def given(request):
    """Turns an array into what a user would hold."""
    if request.param == "numpy":
        return np.asarray
    torch = pytest.importorskip("torch")
    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.skip("there is no GPU")
    return lambda array: torch.tensor(np.ascontiguousarray(array), device=request.param)


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    torch = pytest.importorskip("torch")
    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.skip("there is no GPU")
    return request.param
