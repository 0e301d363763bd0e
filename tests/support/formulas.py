"""SAM-RFI's preprocessing in double precision."""

import numpy as np

MEAN, STD = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])


def noise(shape, seed=0):
    random = np.random.default_rng(seed)
    return (random.normal(size=shape) + 1j * random.normal(size=shape)).astype(np.complex64)


def host(array):
    return array if isinstance(array, np.ndarray) else array.cpu().numpy()


def channels(z, eps=1e-10):
    """Of one image, as (3, H, W). NaN joins no difference."""
    log = np.log10(np.abs(z.astype(complex)) + eps)
    down, across = (np.nan_to_num(np.diff(log, axis=axis, prepend=np.nan)) for axis in (0, 1))
    gradient = np.hypot(down, across)
    return np.stack(
        [gradient / gradient.max(), np.clip((log + 3) / 7, 0, 1), np.angle(z) / 2 / np.pi + 0.5]
    )


def standardized(planes):
    return (planes - MEAN[:, None, None]) / STD[:, None, None]


def viewed(planes, view):
    planes = np.swapaxes(planes, -1, -2) if view >= 2 else planes
    return planes[..., ::-1, :] if view % 2 else planes


def any_in_block(labels, block):
    """Spreads each label over its block of (channels, times). The last blocks may be smaller."""
    for axis, size in zip((-2, -1), block, strict=True):
        indices = np.arange(labels.shape[axis])
        labels = np.maximum.reduceat(labels, indices[::size], axis).take(indices // size, axis)
    return labels
