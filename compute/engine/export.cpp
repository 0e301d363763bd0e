#include "engine/export.h"

#include <algorithm>

#include "config/pipeline_file.h"
#include "core/text.h"
#include "engine/inspector.h"
#include "engine/origins.h"
#include "engine/start.h"

namespace rfiscope {
namespace {

/// Brings batches to the host a part at a time, and hands them to the writer.
class Courier {
 public:
  Courier(Backend& backend, DatasetWriter& writer, std::int64_t part_bytes)
      : backend_(backend), writer_(writer), part_bytes_(part_bytes) {}

  void deliver(const Batch& batch, std::span<const Origin> origins, const Progress& progress) {
    const auto most =
        static_cast<int>(std::max<std::int64_t>(1, part_bytes_ / batch.layout.bytes()));
    for (int first = 0; first < batch.count; first += most) {
      progress(static_cast<double>(first) / batch.count);
      const Batch part = batch.slice(first, std::min(most, batch.count - first));
      writer_.append(origins.subspan(first, part.count),
                     on_host(part.values, part.count * part.layout.floats(), values_),
                     on_host(part.marks, part.count * part.layout.samples(), marks_));
    }
  }

 private:
  template <class T>
  const T* on_host(const Buffer<T>& buffer, std::int64_t count, std::vector<T>& copy) {
    if (backend_.uses_host_memory()) return buffer.get();
    copy.resize(count);
    backend_.copy_out(copy.data(), buffer.get(), count * sizeof(T));
    return copy.data();
  }

  Backend& backend_;
  DatasetWriter& writer_;
  std::int64_t part_bytes_;
  std::vector<float> values_;
  std::vector<Mark> marks_;
};

}  // namespace

std::string ExportReport::summary(const Path& output) const {
  return fmt::format("Wrote {} of {} to {}; {:.3g}% of the samples are labelled.",
                     count_of(images, "image"), describe(layout), output.string(),
                     100 * labelled_share);
}

ExportReport export_dataset(Observation& observation, const Pipeline& pipeline, Backend& backend,
                            const ExportOptions& options, const Progress& progress) {
  const PassSizes sizes = plan_memory(observation, pipeline, backend, options.memory);
  const Plan plan =
      plan_dataset(pipeline, observation.groups(), observation.largest(), !options.edits.empty());
  std::vector<Notice> warnings = plan.warnings;
  DatasetHeader header{plan.layouts.front(), !plan.history.features.empty(), to_yaml(pipeline),
                       coordinates_of(observation.groups().front(), plan.history.axes)};
  for (const Catalogue* file : observation.files()) header.sources.push_back(file->name);
  require_distinct(options.output, observation.input().paths());
  const std::int64_t samples = header.layout.samples();
  PendingFile file(options.output, options.existing);
  if (!plan.history.may_drop) file.require_room(dataset_bytes(plan));

  DatasetWriter writer(file, header);
  Courier courier(backend, writer, sizes.batch_bytes);
  Inspector inspector(pipeline, plan);
  const auto process = [&](std::span<const WaterfallId> waterfalls, const Batch& batch,
                           const Progress& in_batch) {
    const std::vector<Group>& groups = observation.groups();
    const Traits traits = groups[waterfalls.front().group].traits();
    const auto expected = static_cast<double>(
        plan_waterfall(pipeline, batch.layout, observation.largest(), traits).images * batch.count);
    double done = 0;
    const auto write = [&](Flow& flow) {
      std::vector<Origin> origins;
      for (int image = 0; image < flow.count(); ++image) {
        const auto [group, pol] = waterfalls[flow.traces()[image].origin.image];
        origins.push_back(origin_of(groups[group], pol, flow, image, header.axes));
      }
      const double before = std::exchange(done, done + flow.count() / expected);
      inspector.see_result(flow);
      courier.deliver(flow.resolve(), origins, part_of(in_batch, before, done));
    };
    in_batch(0);
    Flow start = start_flow(backend, observation, waterfalls, batch, options.edits, false);
    inspector.see_input(batch, start, part_of(in_batch, 0, 0));
    run_pipeline(pipeline, std::move(start), write, Fusion::on, &warnings);
  };
  for_each_waterfall(observation, sizes, progress, process);
  if (writer.images() == 0) {
    throw Error("keep dropped every image, so nothing was written; widen its limits.");
  }
  writer.close();
  file.commit();

  ExportReport report{header.layout, writer.images(),
                      static_cast<double>(writer.labelled_samples()) /
                          static_cast<double>(writer.images() * samples)};
  for (const Notice& warning : warnings) report.warnings.push_back(warning.sentence);
  std::ranges::move(inspector.warnings(), std::back_inserter(report.warnings));
  const double valid_share =
      static_cast<double>(writer.valid_samples()) / static_cast<double>(writer.images() * samples);
  if (valid_share < 0.5) {
    report.warnings.push_back(
        fmt::format("Only {:.3g}% of the samples are valid; the rest are padding, blanked, or from "
                    "outside the waterfalls.",
                    100 * valid_share));
  }
  if (plan.history.unlabelled_by != nullptr) {
    report.warnings.push_back(fmt::format("No sample is labelled, since {} clears the labels.",
                                          plan.history.unlabelled_by));
  } else if (writer.labelled_samples() == 0 && valid_share > 0) {
    report.warnings.emplace_back(
        "No sample is labelled, so a network cannot learn RFI from this dataset; use flagged "
        "files, or add a flag_sumthreshold stage.");
  }
  return report;
}

}  // namespace rfiscope
