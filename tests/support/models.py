"""Writes small ONNX models whose predictions NumPy can work out."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

ANY = ["n", 1, "h", "w"]


def write_onnx(path, nodes, shape=ANY, inputs=("x",), **constants):
    """`nodes` are (operator, inputs, output, attributes...), and lead from "x" to "y"."""
    graph = helper.make_graph(
        [helper.make_node(op, ins, [out], **dict(*more)) for op, ins, out, *more in nodes],
        "test",
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape) for name in inputs],
        [helper.make_empty_tensor_value_info("y")],
        [numpy_helper.from_array(np.asarray(value), name) for name, value in constants.items()],
    )
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    onnx.save(model, path)
    return f"--model={path}"


def write_limit(path, limit, shape=ANY):
    """Predicts sigmoid(x - limit)."""
    nodes = [("Sub", ["x", "limit"], "d"), ("Sigmoid", ["d"], "y")]
    return write_onnx(path, nodes, shape, limit=np.float32(limit))
