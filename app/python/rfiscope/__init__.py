"""rfiscope's engine for training and inference: the pipeline that the window tunes."""

from rfiscope import _cpp_runtime  # noqa: F401 (it must come before the engine)
from rfiscope._engine import Error
from rfiscope._engine import version as __version__
from rfiscope.observation import Observation, open
from rfiscope.pipeline import Output, Pipeline
from rfiscope.waterfall import Waterfall

__all__ = ["Error", "Observation", "Output", "Pipeline", "Waterfall", "__version__", "open"]
