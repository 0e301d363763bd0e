#include "workflows/export.h"

#include <algorithm>
#include <chrono>

#include "analysis/clipping.h"
#include "analysis/export_inspector.h"
#include "core/host_memory.h"
#include "core/resources.h"
#include "core/text.h"
#include "dataset/dataset.h"
#include "dataset/sources.h"
#include "dataset/writer.h"
#include "engine/first_pass.h"
#include "observation/waterfall_stream.h"
#include "stages/roles.h"
#include "storage/raw_file.h"
#include "storage/written_file.h"
#include "workflows/image_order.h"
#include "workflows/image_runs.h"
#include "workflows/origins.h"
#include "workflows/shards.h"

namespace rfiscope {
namespace {

using Clock = std::chrono::steady_clock;

/// The share of the progress that a pass before the writing takes.
constexpr double kPassShare = 0.3;
constexpr int kImagesHeld = 3;

/// The images must be counted before any is written, since a shuffle sends each to its final place.
class Exporter {
 public:
  Exporter(const WaterfallSource& source, Backend& backend, ExportPlan& plan,
           StagingDirectory& staging)
      : source_(source),
        backend_(backend),
        plan_(plan),
        staging_(staging),
        warnings_(plan.plan.warnings) {}

  ExportReport run(const Progress& progress) {
    const double prepared =
        needs_first_pass(plan_.parts[plan_.training_part].pipeline) || source_.sizes.in_tiles
            ? kPassShare
            : 0;
    const double counted =
        prepared + (plan_.plan.state.may_drop && staging_.done() == 0 ? kPassShare : 0);
    const Progress in_first_passes = part_of(progress, 0, prepared);
    const Progress in_counting = part_of(progress, prepared, counted);
    const Progress in_writing = part_of(progress, counted, 1);

    // A first pass sees all of its split, so that shards agree, and no other split, so that nothing
    // leaks from the test data.
    for (int part = 0; PartPlan & own : plan_.parts) {
      const Progress share = share_for(in_first_passes, part++);
      const double pooled = needs_first_pass(own.pipeline) ? 1 : 0;
      own.pipeline = run_first_passes(own.pipeline, source_.narrowed(own.split), backend_,
                                      part_of(share, 0, pooled));
      tilings_.push_back(prepare_tiles(own.pipeline, source_.narrowed(own.groups()), backend_,
                                       part_of(share, pooled, 1)));
    }
    inspector_.emplace(plan_.parts[plan_.training_part].pipeline, plan_.plan);

    std::vector<ImageOrder> orders;
    orders.reserve(plan_.parts.size());
    for (int part = 0; part < std::ssize(plan_.parts); ++part)
      orders.push_back(order_images(part, share_for(in_counting, part)));

    DatasetWriter writer(plan_.header, staging_, source_.sizes.batch_bytes);
    std::int64_t units_before = 0;
    for (int part = 0; part < std::ssize(plan_.parts); ++part) {
      write(writer, part, orders[part], units_before, share_for(in_writing, part));
      units_before += std::ssize(tilings_[part].units());
    }
    ExportReport report{staging_.target(), plan_.header.parts,
                        writer.finish(part_of(progress, 1, 1)), plan_.warnings};
    staging_.commit();

    for (const StageWarning& warning : warnings_) report.warnings.push_back(warning.sentence);
    std::int64_t waterfalls = 0;
    for (const WaterfallGroup& unit : tilings_[plan_.training_part].units())
      waterfalls += unit.images();
    std::ranges::move(inspector_->warnings(waterfalls), std::back_inserter(report.warnings));
    return report;
  }

 private:
  /// Divides a step's progress among the splits, by their numbers of samples.
  Progress share_for(const Progress& whole, int part) const {
    std::vector<double> ends{0};
    for (const PartPlan& own : plan_.parts)
      ends.push_back(ends.back() + static_cast<double>(samples_of(own.groups())));
    const double all = std::max(1.0, ends.back());
    return part_of(whole, ends[part] / all, ends[part + 1] / all);
  }

  /// Counts the images by running the pipeline, as one that may drop some requires.
  std::vector<ImageRun> count_by_running(int part, const Progress& progress) {
    std::vector<ImageRun> runs;
    WaterfallStream stream =
        stream_to(backend_, source_.narrowed(tilings_[part].units()), progress);
    while (const std::optional<WaterfallBatch> waterfalls = stream.next()) {
      std::vector<bool> kept(waterfalls->samples.count);
      const PipelineBatch start = start_batch(backend_, *waterfalls);
      run_pipeline(plan_.parts[part].pipeline, start, [&](PipelineBatch& images) {
        for (const ImageTrace& trace : images.geometry.traces()) {
          count_image(runs, waterfalls->id(trace.origin.image), trace.patch_row);
          kept[trace.origin.image] = true;
        }
      });
      // A waterfall that gives no image may not be read again, so the inspector must see it now.
      if (const auto dropped = std::find(kept.begin(), kept.end(), false); dropped != kept.end())
        inspector_->see_dropped(start, static_cast<int>(dropped - kept.begin()),
                                [&](double /*share*/) { stream.progress()(0); });
    }
    return runs;
  }

  /// Counts that took a pass are kept for --resume.
  std::vector<ImageRun> count_images(int part, const Progress& progress) {
    if (!plan_.parts[part].may_drop)
      return count_by_dry_run(plan_.parts[part].pipeline, tilings_[part].units(), source_.largest);
    const Path kept = staging_.file(fmt::format("counts{}", part));
    if (staging_.done() > 0) {
      const RawFile file(kept);
      std::vector<ImageRun> runs(file.size() / sizeof(ImageRun));
      file.read(0, std::ssize(runs) * std::int64_t{sizeof(ImageRun)}, runs.data());
      return runs;
    }
    std::vector<ImageRun> runs = count_by_running(part, progress);
    WrittenFile(kept, staging_.target().string())
        .write(0, runs.data(), std::ssize(runs) * std::int64_t{sizeof(ImageRun)});
    return runs;
  }

  ImageOrder order_images(int index, const Progress& progress) {
    const PartPlan& part = plan_.parts[index];
    ImageOrder order(count_images(index, progress), tilings_[index], source_.observation,
                     part.pipeline.seed);
    DatasetHeader::Part& stored = plan_.header.parts[index];
    // Shards are shuffled when they are merged.
    order.positions = positions_by_sort_key(
        order.sort_keys, plan_.header.shuffled && !plan_.header.shard, stored.most);
    stored.images = std::min(std::ssize(order.sort_keys), stored.most.value_or(INT64_MAX));
    // If keep drops only empty images, the selection has no data. That gives an empty dataset and
    // a warning, so that a dead antenna does not stop a script's loop over baselines.
    if (stored.images == 0 && !plan_.header.shard && plan_.plan.state.may_drop_data)
      throw Error("keep dropped every image{}, so nothing was written; widen its limits.",
                  stored.name.empty() ? "" : " of " + stored.name);
    return order;
  }

  void write(DatasetWriter& writer, int part, ImageOrder& order, std::int64_t units_before,
             const Progress& progress) {
    // What was written before a resume, or has no image in the dataset, is not read.
    std::vector<WaterfallGroup> units;
    std::vector<int> index_in_part;
    for (int index = 0; const WaterfallGroup& unit : tilings_[part].units()) {
      if (units_before + index >= resumed_at_ && order.has_images_of(index)) {
        units.push_back(unit);
        index_in_part.push_back(index);
      }
      ++index;
    }
    WaterfallStream stream = stream_to(backend_, source_.narrowed(units), progress);
    while (const std::optional<WaterfallBatch> waterfalls = stream.next()) {
      const auto indices =
          std::span(index_in_part).subspan(waterfalls->first_group, waterfalls->groups.size());
      write_batch(writer, part, order, *waterfalls, indices, stream.progress());
      consider_checkpoint(writer, units_before + indices.back() + 1);
    }
  }

  /// `index_in_part` has an entry for each of the batch's groups.
  void write_batch(DatasetWriter& writer, int part, ImageOrder& order,
                   const WaterfallBatch& waterfalls, std::span<const int> index_in_part,
                   const Progress& progress) {
    const int pols = waterfalls.info.pols;
    std::vector<int> timelines;
    for (const WaterfallGroup& group : waterfalls.groups) {
      const auto& all = plan_.header.timelines;
      timelines.push_back(static_cast<int>(
          std::ranges::lower_bound(all, timeline_of(group.whole())) - all.begin()));
    }
    PipelineBatch start = start_batch(backend_, waterfalls);
    const bool inspected = part == plan_.training_part;
    if (inspected) inspector_->see_input(start, part_of(progress, 0, 0));

    const auto deliver = [&](PipelineBatch& images) {
      std::vector<Origin> origins;
      std::vector<std::int64_t> positions;
      for (int image = 0; image < images.count(); ++image) {
        const ImageTrace trace = images.geometry.traces()[image];
        const int waterfall = trace.origin.image;
        const std::optional<std::int64_t> number =
            order.take_next({index_in_part[waterfall / pols], waterfall % pols}, trace.patch_row);
        if (!number) throw changed();
        origins.push_back(origin_of(waterfalls.group(waterfall).whole(), waterfall % pols, images,
                                    image, plan_.axes));
        origins.back().timeline = timelines[waterfall / pols];
        origins.back().sort_key = order.sort_keys[*number];
        positions.push_back(order.positions[*number]);
      }
      if (inspected) inspector_->see_result(images);
      const double share =
          1.0 * images.geometry.traces().front().origin.image / waterfalls.samples.count;
      hand_over(writer, part, images.pixels.resolve(), positions, origins,
                part_of(progress, share, share));
    };
    run_pipeline(plan_.parts[part].pipeline, std::move(start), deliver, Fusion::on, &warnings_);
    if (!std::ranges::all_of(index_in_part, [&](int unit) { return order.is_taken(unit); }))
      throw changed();
  }

  static Error changed() {
    return Error(
        "keep chose other images than when they were counted; export again, without --resume.");
  }

  /// Gives the writer a few images at a time, so that little host memory is needed for them.
  void hand_over(DatasetWriter& writer, int part, const Batch& images,
                 std::span<const std::int64_t> positions, std::span<const Origin> origins,
                 const Progress& progress) {
    const auto most = static_cast<int>(
        std::max<std::int64_t>(1, source_.sizes.batch_bytes / images.layout.bytes()));
    for (int first = 0; first < images.count; first += most) {
      progress(0);
      Batch some = images.slice(first, std::min(most, images.count - first));
      if (!backend_.uses_host_memory()) some = download(some);
      writer.put(part, some, positions.subspan(first, some.count),
                 origins.subspan(first, some.count));
    }
  }

  /// Alternates between two buffers, since the writer holds on to the last batch.
  Batch download(const Batch& images) {
    const std::int64_t floats = images.count * images.layout.floats();
    const HostSamples& host = downloaded_.at(downloads_++ % 2).for_samples(floats, false);
    backend_.copy_out(host.values.get(), images.values.get(), floats * sizeof(float));
    backend_.copy_out(host.masks.get(), images.masks.get(), images.count * images.layout.samples());
    return {images.layout, images.count, host.values, host.masks};
  }

  /// Checkpoints grow rarer, so that at most a third of the work, or half a minute, can be lost.
  void consider_checkpoint(DatasetWriter& writer, std::int64_t units_done) {
    const Clock::time_point now = Clock::now();
    if (now < checkpoint_due_) return;
    writer.checkpoint(units_done);
    checkpoint_due_ =
        now + std::min<Clock::duration>((now - started_) / 2, std::chrono::seconds(30));
  }

  WaterfallSource source_;
  Backend& backend_;
  ExportPlan& plan_;
  StagingDirectory& staging_;
  std::int64_t resumed_at_ = staging_.done();
  std::vector<Tiling> tilings_;  ///< One for each split.
  std::optional<ExportInspector> inspector_;
  std::vector<StageWarning> warnings_;
  std::vector<ReusedSamples> downloaded_{2, ReusedSamples(backend_.transfer_allocator())};
  std::size_t downloads_ = 0;
  Clock::time_point started_ = Clock::now();
  Clock::time_point checkpoint_due_ = started_;
};

bool is_complete(const Path& output, const DatasetHeader& wanted) {
  if (!Dataset::is_at(output) || std::filesystem::exists(StagingDirectory::directory_for(output)))
    return false;
  const DatasetHeader found = Dataset::header_at(output);
  return found.job == wanted.job && found.stamp == wanted.stamp;
}

void warn_of_contents(ExportReport& report, const PipelineState& state,
                      const ExportOptions& options) {
  Statistics all;
  for (std::size_t part = 0; part < report.parts.size(); ++part) {
    const auto& [name, layout, images, most] = report.parts[part];
    const Statistics& own = report.statistics[part];
    const auto own_samples = static_cast<double>(images * layout.samples());
    if (images == 0 && !options.recipe.shard) {
      report.warnings.push_back(fmt::format(
          "{} has no images, since its data are missing or wholly flagged; if the flags are RFI, "
          "add --set blank.enabled=false.",
          name.empty() ? "The dataset" : name));
    } else if (2.0 * static_cast<double>(own.valid) < own_samples) {
      report.warnings.push_back(fmt::format(
          "Only {:.3g}% of the samples{} are valid; the rest are padding, blanked, or from outside "
          "the waterfalls.",
          100 * static_cast<double>(own.valid) / own_samples, name.empty() ? "" : " in " + name));
    }
    all.merge(own);
  }
  if (all.beyond_half)
    report.warnings.emplace_back(
        "Some values exceed float16's 65504 and were cut to it; normalize them, or leave out "
        "--float16.");
  const std::vector<double> deviations =
      DatasetHeader::summary_statistics(report.parts.front(), all)["channel_std"];
  for (std::size_t plane = 0; plane < state.features.size() && all.valid > 1; ++plane) {
    const double size = std::abs(all.totals.at(plane)) / static_cast<double>(all.valid);
    if (state.features[plane] != Feature::zero && deviations[plane] <= 1e-6 * size)
      report.warnings.push_back(
          fmt::format("The channel {} is the same everywhere, so a network learns nothing from it.",
                      name_of(state.features[plane])));
  }
  if (options.for_inference) return;
  if (state.unlabelled_by != nullptr) {
    report.warnings.push_back(
        fmt::format("No sample is labelled, since {} clears the labels.", state.unlabelled_by));
  } else if (all.labelled == 0 && all.valid > 0) {
    report.warnings.emplace_back(
        "No sample is labelled, so a network cannot learn RFI from this dataset; use flagged "
        "files, or add a flag_sumthreshold stage with method: residual.");
  }
}

}  // namespace

std::string ExportReport::summary() const {
  if (statistics.empty()) return fmt::format("{} is complete already.", output.string());
  std::string text;
  for (std::size_t index = 0; index < parts.size(); ++index) {
    const DatasetHeader::Part& part = parts[index];
    text += fmt::format(
        "{}Wrote {} of {} to {}; {:.3g}% of the samples are labelled.", index > 0 ? "\n" : "",
        count_of(part.images, "image"), describe(part.layout),
        (part.name.empty() ? output : output / part.name).string(),
        100 * DatasetHeader::summary_statistics(part, statistics[index])["label_share"].front());
  }
  return text;
}

ExportReport export_dataset(Observation& observation, const Pipeline& pipeline, Backend& backend,
                            const ExportOptions& options, const Progress& progress) {
  const Recipe& recipe = options.recipe;
  const PassSizes sizes = plan_memory(observation, pipeline, backend, options.memory, kImagesHeld);
  ExportPlan plan = plan_export(observation, observation.groups(), pipeline, recipe, options.edits);
  const Path output = recipe.shard ? shard_path(options.output, *recipe.shard) : options.output;
  require_distinct(output, observation.stored_files());
  plan.header.stamp = stamp_of(observation);
  if (options.resume && is_complete(output, plan.header)) return {output};

  // An export can be resumed only if none of this has changed.
  const std::string state =
      fmt::format("{}-{}-{}-{}{}", plan.header.job, plan.header.stamp, backend.name(),
                  program_version(), sizes.in_tiles ? "-tiles" : "");
  StagingDirectory staging(
      output,
      {options.existing, recipe.storage.format != Storage::Format::hdf5, state, options.resume});
  const auto resumable = [&](std::string_view sentence) {
    return fmt::format("{} What is done is in {}, and --resume goes on from there.", sentence,
                       StagingDirectory::directory_for(output).string());
  };
  try {
    const WaterfallSource source{observation, options.edits, sizes, {}, plan.largest};
    ExportReport report = Exporter(source, backend, plan, staging).run(progress);
    warn_of_contents(report, plan.plan.state, options);
    return report;
  } catch (const Cancelled&) {
    if (staging.done() == 0) throw;
    throw Cancelled(resumable("Cancelled."));
  } catch (const GpuError&) {
    throw;  // No hint of --resume, since the CPU cannot resume a GPU's export.
  } catch (const Error& problem) {
    if (staging.done() == 0) throw;
    throw Error("{}", resumable(problem.what()));
  }
}

}  // namespace rfiscope
