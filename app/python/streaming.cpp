// The functions of rfiscope._engine behind rfiscope.torch.Patches.

#include <bit>

#include "app/python/functions.h"
#include "app/python/opened.h"
#include "app/python/results.h"
#include "core/text.h"
#include "cpu/cpu_backend.h"
#include "cuda/cuda_backend.h"
#include "cuda/gpus.h"
#include "workflows/patch_source.h"

namespace rfiscope::python {
namespace {

constexpr auto kPatches = "rfiscope.patches";

struct Streamed {
  Streamed(std::shared_ptr<Opened> files, const Pipeline& pipeline, const Splitting& splitting,
           const std::string& split)
      : opened(std::move(files)),
        source(opened->observation, opened->shared->edits, pipeline, splitting, split) {}

  std::shared_ptr<Opened> opened;
  std::unique_ptr<Backend> backend;
  PatchSource source;
};

Streamed& streamed_of(PyObject* capsule) {
  return *owned<std::unique_ptr<Streamed>>(capsule, kPatches);
}

}  // namespace

PyObject* plan_patches(PyObject* arguments) {
  PyObject* observation = nullptr;
  PyObject* pipeline = nullptr;
  const char* split = nullptr;
  const char* shares = nullptr;
  const char* by = nullptr;
  int gap = 0;
  parse(arguments, "OOyyyi", &observation, &pipeline, &split, &shares, &by, &gap);
  const std::vector<std::string> ways(Splitting::kByNames.begin(), Splitting::kByNames.end());
  const auto way = std::ranges::find(ways, by);
  if (way == ways.end())
    throw Error("split_by is '{}'; expected {}.", by, rfiscope::list_of(ways, "or"));
  const Splitting splitting{Splitting::parse_shares(shares),
                            static_cast<Splitting::By>(way - ways.begin()),
                            gap < 0 ? std::nullopt : std::optional(gap)};
  auto streamed =
      std::make_unique<Streamed>(owned<std::shared_ptr<Opened>>(observation, kObservation),
                                 owned<Pipeline>(pipeline, kPipeline), splitting, split);
  const PatchSource& source = streamed->source;
  const Layout& layout = source.layout();
  return Py_BuildValue(
      "N(iii)NNN", own(std::move(streamed), kPatches), layout.planes, layout.shape.rows,
      layout.shape.cols, PyBool_FromLong(layout.complex ? 1 : 0),
      PyBool_FromLong(source.is_for_training() ? 1 : 0), list_of(source.warnings()));
}

PyObject* gpu_obstacle(PyObject* arguments) {
  int gpu = 0;
  parse(arguments, "i", &gpu);
  return PyUnicode_FromString(rfiscope::gpu_obstacle(gpu).value_or(GpuObstacle()).cause.c_str());
}

PyObject* prepare_patches(PyObject* arguments) {
  PyObject* capsule = nullptr;
  int gpu = 0;
  unsigned long long stream = 0;
  int readers = 1;
  parse(arguments, "OiKi", &capsule, &gpu, &stream, &readers);
  Streamed& streamed = streamed_of(capsule);
  {
    const WithoutGil others;
    const std::scoped_lock lock(streamed.opened->reading);
    std::unique_ptr<Backend> backend =
        gpu < 0 ? make_cpu_backend() : make_cuda_backend(gpu, std::bit_cast<void*>(stream));
    // The old back end lives until the source has let go of its buffers.
    backend.swap(streamed.backend);
    streamed.source.prepare(*streamed.backend, readers);
  }
  return Py_BuildValue("NL", list_of(streamed.source.most_images(), PyLong_FromLong),
                       static_cast<long long>(streamed.source.shuffle_bytes()));
}

PyObject* make_patches(PyObject* arguments) {
  PyObject* capsule = nullptr;
  int block = 0;
  unsigned long long key = 0;
  std::array<PyObject*, 3> arrays{};
  parse(arguments, "OiKOOO", &capsule, &block, &key, &arrays[0], &arrays[1], &arrays[2]);
  Streamed& streamed = streamed_of(capsule);
  Results results(arrays[0], arrays[1], arrays[2]);
  {
    const WithoutGil others;
    const std::scoped_lock lock(streamed.opened->reading);
    streamed.source.run(block, key, [&](PipelineBatch& images) { results.add(images); });
  }
  return PyLong_FromLong(results.count());
}

}  // namespace rfiscope::python
