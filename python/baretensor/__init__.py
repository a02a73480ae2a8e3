"""From a PyTorch module to firmware that keeps learning.

import baretensor
baretensor.export(module, (example,), "net.btm")
y = baretensor.load("net.btm").predict(x)
"""

from ._export import export
from ._model import Model, load
from ._native import VERSION as __version__
from ._native import Error
from ._ports import Port
from ._quantize import QuantizeReport, quantize

__all__ = ["Error", "Model", "Port", "QuantizeReport", "__version__", "export", "load", "quantize"]
