// The functions of rfiscope._engine. Their arguments and results are in rfiscope/_engine.pyi.

#pragma once

#include "app/python/call.h"

namespace rfiscope::python {

inline constexpr auto kPipeline = "rfiscope.pipeline";

PyObject* plan(PyObject* arguments);
PyObject* run(PyObject* arguments);
PyObject* restore(PyObject* arguments);
PyObject* open_observation(PyObject* arguments);
PyObject* describe(PyObject* arguments);
PyObject* describe_with_weights(PyObject* arguments);
PyObject* coordinates(PyObject* arguments);
PyObject* read_waterfall(PyObject* arguments);
PyObject* plan_patches(PyObject* arguments);
PyObject* gpu_obstacle(PyObject* arguments);
PyObject* prepare_patches(PyObject* arguments);
PyObject* make_patches(PyObject* arguments);

}  // namespace rfiscope::python
