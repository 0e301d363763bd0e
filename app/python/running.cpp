#include <bit>
#include <cstring>
#include <map>
#include <mutex>

#include "app/python/functions.h"
#include "app/python/tensor.h"
#include "cpu/cpu_backend.h"
#include "cuda/cuda_backend.h"
#include "engine/origins.h"
#include "engine/plan.h"
#include "io/dataset/restorer.h"
#include "stages/stages.h"

namespace rfiscope::python {
namespace {

/// As ORIGIN in pipeline.py.
struct Row {
  std::int32_t index;
  std::int32_t channel;
  std::int32_t time;
  std::int32_t view;
  std::int32_t copy;
  std::int32_t waterfalls;
  std::int64_t number;
  Shape image;
  Placing placing;
};
static_assert(sizeof(Row) == 88);

/// The back end for the caller's arrays, which is this thread's alone while it lasts.
class Lease {
 public:
  Lease(int gpu, void* stream) : gpu_before_(gpu < 0 ? -1 : use_gpu(gpu)) {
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
    if (!shared.backend) shared.backend = make_cuda_backend_on(stream);
    backend_ = shared.backend.get();
  }
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;

  ~Lease() {
    // The caller's next use of CUDA reports a failure.
    try {
      if (gpu_before_ >= 0) use_gpu(gpu_before_);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
    }
  }

  Backend& backend() const { return *backend_; }

 private:
  int gpu_before_;
  std::unique_lock<std::mutex> lock_;
  Backend* backend_ = nullptr;
};

Flow flow_of(Backend& backend, const Tensor& data, const Buffer<Mark>& labels, std::uint64_t key,
             int pols) {
  Batch batch{
      {{data.length(2), data.length(1)}, 1, data.complex()}, data.length(3), data.buffer<float>()};
  const std::int64_t samples = batch.count * batch.layout.samples();
  batch.marks = labels ? labels : backend.allocate<Mark>(samples);
  if (!labels) backend.fill(batch.marks.get(), 0, samples);
  std::vector<Identity> identities(batch.count);
  for (int i = 0; i < batch.count; ++i) identities[i] = {key + i, key + i - i % pols};
  Flow flow(backend, batch, batch.layout.shape, {.pols = pols}, std::move(identities));
  flow.distrust();
  return flow;
}

void part_marks(Backend& backend, Mark* marks, std::uint8_t* valid, std::int64_t samples) {
  constexpr std::int64_t kAtOnce = std::int64_t{1} << 33U;
  for (std::int64_t first = 0; first < samples; first += kAtOnce) {
    const std::int64_t count = std::min(kAtOnce, samples - first);
    const auto runs = static_cast<int>(divide_up<std::int64_t>(count, sizeof(PartMarksJob::Run)));
    backend.run(PartMarksJob{{1, {1, runs}}, count, marks + first, valid + first});
  }
}

}  // namespace

PyObject* plan(PyObject* arguments) {
  PyObject* pipeline = nullptr;
  Layout input;
  int complex = 0;
  parse(arguments, "Oiip", &pipeline, &input.shape.rows, &input.shape.cols, &complex);
  input.complex = complex != 0;
  const Group group{.pols = {{}},
                    .channels = {0, input.shape.rows},
                    .frequencies_hz = Axis::unknown(input.shape.rows),
                    .times_jd = Axis::unknown(input.shape.cols),
                    .complex = input.complex};
  const Plan made = plan_dataset(owned<Pipeline>(pipeline, kPipeline), {&group, 1}, input.shape);
  const Layout& layout = made.layouts.front();
  return Py_BuildValue("LiiiNNN", static_cast<long long>(made.images),
                       made.history.features.empty() ? 0 : layout.planes, layout.shape.rows,
                       layout.shape.cols, PyBool_FromLong(layout.complex ? 1 : 0),
                       PyBool_FromLong(combining_stages(owned<Pipeline>(pipeline, kPipeline))),
                       list_of(made.warnings, [](const Notice& notice) {
                         return PyUnicode_FromString(notice.sentence.c_str());
                       }));
}

PyObject* run(PyObject* arguments) {
  PyObject* capsule = nullptr;
  std::array<PyObject*, 5> arrays{};
  Py_buffer origin{};
  unsigned long long key = 0;
  unsigned long long stream = 0;
  int pols = 1;
  parse(arguments, "OOOOOOw*KiK", &capsule, &arrays[0], &arrays[1], &arrays[2], &arrays[3],
        &arrays[4], &origin, &key, &pols, &stream);
  const std::unique_ptr<Py_buffer, void (*)(Py_buffer*)> held(&origin, PyBuffer_Release);
  const Pipeline& pipeline = owned<Pipeline>(capsule, kPipeline);
  const Tensor data(arrays[0]);
  const Buffer<Mark> labels = arrays[1] == Py_None ? nullptr : Tensor(arrays[1]).buffer<Mark>();
  const Tensor images(arrays[2]);
  const Tensor marks(arrays[3]);
  const Tensor valid(arrays[4]);

  int made = 0;
  {
    const WithoutGil others;
    const Lease lease(data.gpu(), std::bit_cast<void*>(stream));
    run_pipeline(pipeline, flow_of(lease.backend(), data, labels, key, pols), [&](Flow& flow) {
      if (made + flow.count() > marks.length(3) ||
          flow.shape() != Shape{marks.length(2), marks.length(1)})
        throw std::logic_error("The pipeline made other images than were planned.");
      flow.resolve_into(Batch{flow.layout(), 0, images.buffer<float>(), marks.buffer<Mark>()}.slice(
          made, flow.count()));
      for (const Trace& trace : flow.traces()) {
        const auto [index, corner, view] = trace.origin;
        const int number = made++;
        static_cast<Row*>(origin.buf)[number] = {
            index,  corner.row,   corner.col,
            view,   trace.copy,   data.length(3),
            number, flow.shape(), placing_of(flow, trace, {}, {data.length(2), data.length(1)})};
      }
    });
    part_marks(lease.backend(), marks.buffer<Mark>().get(), valid.buffer<std::uint8_t>().get(),
               made * Shape{marks.length(2), marks.length(1)}.samples());
  }
  return PyLong_FromLong(made);
}

PyObject* restore(PyObject* arguments) {
  PyObject* from = nullptr;
  PyObject* to = nullptr;
  const char* rows = nullptr;
  Py_ssize_t bytes = 0;
  parse(arguments, "Oy#O", &from, &rows, &bytes, &to);
  const Tensor predictions(from);
  const Tensor target(to);
  {
    const WithoutGil others;
    const Shape shape{predictions.length(2), predictions.length(1)};
    const Shape whole{target.length(2), target.length(1)};
    std::vector<Row> all(bytes / sizeof(Row));
    std::memcpy(all.data(), rows, bytes);
    std::multimap<int, std::int64_t> by_waterfall;
    for (std::int64_t image = 0; const Row& row : all) by_waterfall.emplace(row.index, image++);
    for (int index = 0; index < target.length(3); ++index) {
      Restorer restorer(whole);
      const auto [first, end] = by_waterfall.equal_range(index);
      for (const auto& [waterfall, image] : std::ranges::subrange(first, end)) {
        restorer.add({predictions.buffer<float>().get() + image * shape.samples(),
                      static_cast<std::size_t>(shape.samples())},
                     shape, all[image].placing, all[image].view);
      }
      std::ranges::copy(std::move(restorer).result(),
                        target.buffer<float>().get() + index * whole.samples());
    }
  }
  Py_RETURN_NONE;
}

}  // namespace rfiscope::python
