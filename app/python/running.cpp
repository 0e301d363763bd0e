// The functions of rfiscope._engine that plan and run pipelines, and restore predictions.

#include <bit>
#include <cstring>
#include <map>
#include <mutex>

#include "app/python/described.h"
#include "app/python/functions.h"
#include "app/python/results.h"
#include "cpu/cpu_backend.h"
#include "cuda/cuda_backend.h"
#include "dataset/prediction_stitcher.h"
#include "engine/plan.h"
#include "stages/roles.h"
#include "workflows/image_locator.h"

namespace rfiscope::python {
namespace {

/// One image's record. The layout must match the dtype ORIGIN in pipeline.py.
struct OriginRecord {
  std::int32_t index;
  std::int32_t channel;
  std::int32_t time;
  std::int32_t view;
  std::int32_t copy;
  std::int32_t waterfalls;
  std::int64_t number;
  Shape image;
  ImagePlacement placing;
};
static_assert(sizeof(OriginRecord) == 104);

/// Gives this thread sole use of the back end for a GPU and stream, or for the CPU if `gpu` < 0.
class BackendLease {
 public:
  BackendLease(int gpu, void* stream) {
    if (gpu < 0) {
      thread_local const std::unique_ptr<Backend> own = make_cpu_backend();
      backend_ = own.get();
      return;
    }
    struct Shared {
      std::mutex mutex;
      std::unique_ptr<Backend> backend;
    };
    // Never destroyed, since CUDA may be gone by the time that Python exits.
    static auto& all = *new std::map<std::pair<int, void*>, Shared>;
    static std::mutex all_mutex;
    Shared& shared = [&]() -> Shared& {
      const std::scoped_lock lock(all_mutex);
      return all[{gpu, stream}];
    }();
    lock_ = std::unique_lock(shared.mutex);
    if (!shared.backend) shared.backend = make_cuda_backend(gpu, stream);
    backend_ = shared.backend.get();
  }

  Backend& backend() const { return *backend_; }

 private:
  std::unique_lock<std::mutex> lock_;
  Backend* backend_ = nullptr;
};

/// Wraps the caller's arrays without copying. With no `labels`, no sample is labelled.
Batch batch_of(Backend& backend, const Tensor& data, const Buffer<MaskBits>& labels) {
  Batch input{{{data.length(2), data.length(1)}, 1, data.complex()},
              data.length(3),
              data.buffer<float>(),
              labels};
  if (!labels) {
    input.masks = backend.allocate_zeros<MaskBits>(input.count * input.layout.samples());
  }
  return input;
}

/// The arguments of one pipeline call, which pipeline.py has already checked.
struct Call {
  Backend& backend;
  const Pipeline& pipeline;
  Batch input;
  bool labelled;
  std::uint64_t key;
  int pols;  ///< The number of consecutive waterfalls that belong to one baseline.
};

/// Runs on arrays of unknown origin. A first pass treats them as the whole observation.
void run_on_arrays(const Call& call, const BatchVisitor& deliver) {
  std::vector<WaterfallIdentity> identities(call.input.count);
  for (int i = 0; i < call.input.count; ++i)
    identities[i] = {call.key + i, call.key + i - i % call.pols};
  PipelineBatch start(call.backend, call.input, call.input.layout.shape, {.pols = call.pols},
                      std::move(identities));
  start.pixels.check_for_non_finite();
  if (!needs_first_pass(call.pipeline))
    return run_pipeline(call.pipeline, std::move(start), deliver);
  run_pipeline(run_first_passes(call.pipeline, start), start, deliver);
}

/// Runs on `call.pols` waterfalls, starting at `first`, that came from files. They are the whole
/// baseline of `described`, or only its polarisation `pol`.
void run_on_described(const Call& call, int first, const Described& described, int pol,
                      const BatchVisitor& deliver) {
  const Edits& edits = described.shared->edits;
  WaterfallBatch waterfalls = call.pols > 1 ? described.waterfalls : described.waterfalls.only(pol);
  if (call.labelled && !edits.empty()) {
    // The caller's labels already include the edits; this shows the flaggers which were painted.
    const auto unused =
        std::make_shared<std::vector<MaskBits>>(call.pols * call.input.layout.samples());
    waterfalls.samples.masks = {unused, unused->data()};
    waterfalls.paint(edits);
  }
  PipelineBatch start = start_batch(call.backend, waterfalls, call.input.slice(first, call.pols));
  start.redraw(call.key);
  start.pixels.check_for_non_finite();
  run_pipeline(described.shared->first_passes.prepare(call.pipeline, call.backend, ignore_progress),
               std::move(start), deliver);
}

}  // namespace

PyObject* plan(PyObject* arguments) {
  PyObject* pipeline = nullptr;
  Layout input;
  int complex = 0;
  int labelled = 0;
  PyObject* described = nullptr;
  parse(arguments, "OiippO", &pipeline, &input.shape.rows, &input.shape.cols, &complex, &labelled,
        &described);
  input.complex = complex != 0;
  const WaterfallGroup plain{.pols = {{}},
                             .channels = {0, input.shape.rows},
                             .frequencies_hz = Axis::unknown(input.shape.rows),
                             .times_jd = Axis::unknown(input.shape.cols),
                             .complex = input.complex};
  const WaterfallBatch waterfall = described == Py_None
                                       ? WaterfallBatch{.groups = {plain}, .largest = input.shape}
                                       : owned<Described>(described, kDescribed).waterfalls.only(0);
  WaterfallGroup group = waterfall.groups.front();
  group.complex = input.complex;
  const bool painted = described != Py_None && labelled != 0 &&
                       !owned<Described>(described, kDescribed).shared->edits.empty();
  const Plan made =
      plan_dataset(owned<Pipeline>(pipeline, kPipeline), {&group, 1}, waterfall.largest, painted);
  const Layout& layout = made.layouts.front();
  return Py_BuildValue("LiiiNNNN", static_cast<long long>(made.images),
                       made.state.features.empty() ? 0 : layout.planes, layout.shape.rows,
                       layout.shape.cols, PyBool_FromLong(layout.complex ? 1 : 0),
                       PyBool_FromLong(baseline_stages(owned<Pipeline>(pipeline, kPipeline))),
                       PyBool_FromLong(needs_weights(owned<Pipeline>(pipeline, kPipeline)) ? 1 : 0),
                       list_of(made.warnings, [](const StageWarning& warning) {
                         return PyUnicode_FromString(warning.sentence.c_str());
                       }));
}

PyObject* run(PyObject* arguments) {
  PyObject* capsule = nullptr;
  std::array<PyObject*, 5> arrays{};
  Py_buffer origin{};
  unsigned long long key = 0;
  unsigned long long stream = 0;
  int pols = 1;
  PyObject* descriptions = nullptr;
  parse(arguments, "OOOOOOw*KiKO", &capsule, &arrays[0], &arrays[1], &arrays[2], &arrays[3],
        &arrays[4], &origin, &key, &pols, &stream, &descriptions);
  const std::unique_ptr<Py_buffer, void (*)(Py_buffer*)> held(&origin, PyBuffer_Release);
  const Pipeline& pipeline = owned<Pipeline>(capsule, kPipeline);
  const Tensor data(arrays[0]);
  const Buffer<MaskBits> labels =
      arrays[1] == Py_None ? nullptr : Tensor(arrays[1]).buffer<MaskBits>();
  Results results(arrays[2], arrays[3], arrays[4]);

  std::vector<std::pair<const Described*, int>> described;
  for (Py_ssize_t index = 0; index < PyList_Size(descriptions); ++index) {
    PyObject* baseline = nullptr;
    int pol = 0;
    parse(PyList_GetItem(descriptions, index), "Oi", &baseline, &pol);
    described.emplace_back(&owned<Described>(baseline, kDescribed), pol);
  }
  {
    const WithoutGil others;
    const BackendLease lease(data.gpu(), std::bit_cast<void*>(stream));
    const Shape waterfall{data.length(2), data.length(1)};
    int first = 0;  // The waterfall at which the running batch begins.
    const auto deliver = [&](PipelineBatch& batch) {
      int number = results.count();
      results.add(batch);
      const ImageLocator locator(batch, waterfall);
      const Shape image = batch.shape();
      batch.geometry.for_each_trace([&](const ImageTrace& trace) {
        const Point corner = locator.corner_of(trace);
        static_cast<OriginRecord*>(origin.buf)[number] = {first + trace.origin.image,
                                                          corner.row,
                                                          corner.col,
                                                          trace.origin.view,
                                                          trace.copy,
                                                          data.length(3),
                                                          number,
                                                          image,
                                                          locator.placing_of(trace)};
        ++number;
      });
    };
    const Call call{lease.backend(),   pipeline, batch_of(lease.backend(), data, labels),
                    labels != nullptr, key,      pols};
    if (described.empty()) run_on_arrays(call, deliver);
    for (; first < std::ssize(described); first += pols)
      run_on_described(call, first, *described[first].first, described[first].second, deliver);
  }
  return PyLong_FromLong(results.count());
}

PyObject* restore(PyObject* arguments) {
  PyObject* from = nullptr;
  PyObject* to = nullptr;
  PyObject* records = nullptr;
  parse(arguments, "OSO", &from, &records, &to);
  const char* rows = PyBytes_AsString(records);
  const Py_ssize_t bytes = PyBytes_Size(records);
  const Tensor predictions(from);
  const Tensor target(to);
  {
    const WithoutGil others;
    const Shape shape{predictions.length(2), predictions.length(1)};
    const Shape whole{target.length(2), target.length(1)};
    std::vector<OriginRecord> all(bytes / sizeof(OriginRecord));
    std::memcpy(all.data(), rows, bytes);
    std::multimap<int, std::int64_t> by_waterfall;
    for (std::int64_t image = 0; const OriginRecord& row : all)
      by_waterfall.emplace(row.index, image++);
    for (int index = 0; index < target.length(3); ++index) {
      PredictionStitcher stitcher(whole);
      const auto [first, end] = by_waterfall.equal_range(index);
      for (const auto& [waterfall, image] : std::ranges::subrange(first, end)) {
        stitcher.add({predictions.buffer<float>().get() + image * shape.samples(),
                      static_cast<std::size_t>(shape.samples())},
                     shape, all[image].placing, all[image].view);
      }
      std::ranges::copy(std::move(stitcher).result(),
                        target.buffer<float>().get() + index * whole.samples());
    }
  }
  return Py_NewRef(Py_None);
}

}  // namespace rfiscope::python
