// The Python module rfiscope._engine: its table of functions, and those that load pipelines.

#include <pthread.h>

#include "app/python/functions.h"
#include "config/pipeline_file.h"
#include "config/setting.h"
#include "core/resources.h"
#include "core/threads.h"
#include "stages/roles.h"

namespace rfiscope::python {
namespace {

PyObject* with_notes(Pipeline pipeline, const std::vector<std::string>& notes) {
  return Py_BuildValue("NN", own(std::move(pipeline), kPipeline), list_of(notes));
}

PyObject* load(PyObject* arguments) {
  const char* name = nullptr;
  parse(arguments, "y", &name);
  std::vector<std::string> notes;
  Pipeline pipeline = load_pipeline(name, &notes);
  return with_notes(std::move(pipeline), notes);
}

PyObject* from_yaml(PyObject* arguments) {
  const char* text = nullptr;
  parse(arguments, "s", &text);
  std::vector<std::string> notes;
  Pipeline pipeline = parse_pipeline(text, "The text", &notes);
  return with_notes(std::move(pipeline), notes);
}

PyObject* as_yaml(PyObject* arguments) {
  PyObject* pipeline = nullptr;
  parse(arguments, "O", &pipeline);
  return PyUnicode_FromString(to_yaml(owned<Pipeline>(pipeline, kPipeline)).c_str());
}

PyObject* derive(PyObject* arguments) {
  PyObject* source = nullptr;
  PyObject* settings = nullptr;
  int inference = 0;
  parse(arguments, "OOp", &source, &settings, &inference);
  Pipeline pipeline = owned<Pipeline>(source, kPipeline);
  for (const std::string& setting : texts_of(settings)) apply_setting(pipeline, setting);
  return own(inference != 0 ? for_inference(pipeline) : pipeline, kPipeline);
}

}  // namespace

PyObject*& error_type() {
  static PyObject* type = nullptr;
  return type;
}

}  // namespace rfiscope::python

PyMODINIT_FUNC PyInit__engine() {
  using namespace rfiscope::python;
  static std::array<PyMethodDef, 17> methods{
      {{"load", guarded<load>, METH_VARARGS},
       {"from_yaml", guarded<from_yaml>, METH_VARARGS},
       {"to_yaml", guarded<as_yaml>, METH_VARARGS},
       {"derive", guarded<derive>, METH_VARARGS},
       {"plan", guarded<plan>, METH_VARARGS},
       {"run", guarded<run>, METH_VARARGS},
       {"restore", guarded<restore>, METH_VARARGS},
       {"open", guarded<open_observation>, METH_VARARGS},
       {"describe", guarded<rfiscope::python::describe>, METH_VARARGS},
       {"describe_with_weights", guarded<describe_with_weights>, METH_VARARGS},
       {"coordinates", guarded<coordinates>, METH_VARARGS},
       {"read", guarded<read_waterfall>, METH_VARARGS},
       {"plan_patches", guarded<plan_patches>, METH_VARARGS},
       {"gpu_obstacle", guarded<gpu_obstacle>, METH_VARARGS},
       {"prepare_patches", guarded<prepare_patches>, METH_VARARGS},
       {"make_patches", guarded<make_patches>, METH_VARARGS}}};
  static PyModuleDef definition{PyModuleDef_HEAD_INIT, "rfiscope._engine", nullptr, -1,
                                methods.data()};
  // Forked children, such as a DataLoader's workers, run side by side and need one thread each.
  pthread_atfork(WithoutGil::wait_for_all, nullptr, [] { rfiscope::set_thread_count(1); });

  PyObject* module = PyModule_Create(&definition);
  error_type() = PyErr_NewExceptionWithDoc("rfiscope.Error",
                                           "A pipeline or a file is wrong, or cannot work here.",
                                           PyExc_ValueError, nullptr);
  if (module == nullptr || PyModule_AddObjectRef(module, "Error", error_type()) < 0 ||
      PyModule_AddStringConstant(module, "version",
                                 std::string(rfiscope::program_version()).c_str()) < 0)
    return nullptr;
  return module;
}
