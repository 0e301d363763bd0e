#include "analysis/survey.h"

#include <algorithm>
#include <chrono>
#include <set>

#include "analysis/noise_level.h"
#include "cpu/cpu_backend.h"
#include "engine/memory_plan.h"
#include "residuals/whitening.h"
#include "stages/roles.h"

namespace rfiscope {
namespace {

using Clock = std::chrono::steady_clock;

// Each cell exists three times: in the pass, in the last interim result, and in the one on screen.
constexpr std::int64_t kBytesPerCell = 3 * sizeof(Cell);

/// Bins a map down to `cells`. Columns are merged first, and channels only once few columns remain.
Map map_within(Shape whole, std::int64_t cells) {
  constexpr int kFewestColumns = 256;
  Map map{.shape = whole};
  while (map.shape.samples() > std::max<std::int64_t>(cells, 1024)) {
    (map.shape.cols > std::min(kFewestColumns, map.shape.rows) ? map.bin.cols : map.bin.rows) *= 2;
    map.shape = {divide_up(whole.rows, map.bin.rows), divide_up(whole.cols, map.bin.cols)};
  }
  map.cells.resize(map.shape.samples());
  return map;
}

/// What the engine makes of a batch, in host memory. Without an engine, the levels are null.
struct Judged {
  Buffer<MaskBits> masks;  ///< After the flaggers.
  Buffer<Level> levels;    ///< As (image, time, channel).
  std::vector<bool> total_power;
};

Judged judge(const WaterfallBatch& waterfalls, Backend& backend, const Pipeline& pipeline) {
  // The slices of a cube count as polarisations here.
  Batch images = waterfalls.samples;
  images.count *= images.layout.slices();
  images.layout.depth = 0;
  PipelineBatch start = waterfalls.samples.layout.depth > 0
                            ? PipelineBatch(backend, backend.adopt(images), images.layout.shape)
                            : start_batch(backend, waterfalls);
  const std::int64_t each = images.layout.samples();
  const Buffer<MaskBits> masks = masks_after(pipeline, start);
  // The noise spectrum shows all the RFI, labelled or not.
  const residuals::ResidualLevels levels =
      residuals::residual_levels(start, residuals::Labelled::fitted);
  return {backend.on_host(masks, images.count * each),
          backend.on_host(levels.levels, images.count * each), levels.total_power};
}

class Surveyor {
 public:
  Surveyor(const Observation& observation, std::int64_t cells) : groups_(observation.groups()) {
    survey_.groups.resize(groups_.size());
    column_of_group_.resize(groups_.size(), -1);
    place_of_group_.resize(groups_.size());
    sort_into_windows();
    for (WindowSurvey& window : windows_) {
      list_baselines(window);
      lay_out(window, cells / std::ssize(windows_));
      window.antenna_names = observation.antenna_names(window.whole);
    }
    survey_.windows.resize(windows_.size());
  }

  void add(const WaterfallBatch& waterfalls, const Judged& judged, const Tiling& tiling) {
    Batch images = waterfalls.samples;
    images.count *= images.layout.slices();
    images.layout.depth = 0;
    survey_.sources.add(*host_, images);
    measures_noise_ = judged.levels != nullptr;
    for (int image = 0, unit = waterfalls.first_group;
         const WaterfallGroup& part : waterfalls.groups) {
      const int group = tiling.owner(unit++);
      const Tile tile = part.place();
      const int index = survey_.window_of_group[group];
      survey_.windows[index].reset();
      find_columns(windows_[index], part);
      for (int pol = 0; pol < std::ssize(part.pols); ++pol) {
        image_ = Planes(images.slice(image, 1));
        const std::int64_t first = image * images.layout.samples();
        final_masks_ = judged.masks.get() + first;
        const bool alike =
            judged.levels && judged.total_power[image] == windows_[index].pols[pol].powers;
        levels_ = alike ? judged.levels.get() + first : nullptr;
        ++image;
        add_image(index, group, tile, pol);
      }
    }
  }

  Survey so_far() {
    for (std::size_t i = 0; i < windows_.size(); ++i) {
      if (!survey_.windows[i]) survey_.windows[i] = std::make_shared<WindowSurvey>(windows_[i]);
    }
    return survey_;
  }

 private:
  void sort_into_windows() {
    std::map<std::tuple<int, int, int, std::string>, int> known;
    for (int index = 0; const WaterfallGroup& group : groups_) {
      std::string pols;
      for (const WaterfallGroup::Pol& pol : group.pols) pols += pol.name + ' ';
      const auto [entry, fresh] =
          known.try_emplace({group.series, group.spw, group.channels.count, pols}, windows_.size());
      if (fresh) windows_.emplace_back();
      survey_.window_of_group.push_back(entry->second);
      windows_[entry->second].groups.push_back(index++);
    }
  }

  void list_baselines(WindowSurvey& window) {
    std::vector<BaselineSums> sums;
    for (const int group : window.groups) {
      place_of_group_[group] = static_cast<int>(sums.size());
      sums.push_back({group, groups_[group].baseline});
    }
    window.baselines.assign(groups_[window.groups.front()].pols.size(), sums);
  }

  void lay_out(WindowSurvey& window, std::int64_t cells) {
    window.whole = group_with_all_times(groups_, window.groups);
    const bool crosses = std::ranges::any_of(
        window.groups, [&](int group) { return groups_[group].baseline.is_cross(); });
    std::erase_if(window.groups,
                  [&](int group) { return crosses && !groups_[group].baseline.is_cross(); });
    for (const int group : window.groups) {
      column_of_group_[group] = static_cast<int>(window.names.size());
      window.names.push_back(name_of(groups_[group]));
    }
    const Shape shape = window.whole.layout().shape;
    window.channel_width = entry_width(shape.rows);
    window.channels.resize(divide_up(shape.rows, window.channel_width));
    cells /= std::ssize(window.whole.pols);
    for (int pol = 0; pol < std::ssize(window.whole.pols); ++pol) {
      const bool parallel = window.whole.holds_powers(pol);
      window.pols.push_back(
          {map_within(shape, cells * 3 / 4),
           map_within({shape.rows, static_cast<int>(window.groups.size())}, cells / 4),
           !window.whole.complex || (!crosses && parallel)});
    }
  }

  /// Finds the map column of each of a part's times.
  void find_columns(const WindowSurvey& window, const WaterfallGroup& part) {
    columns_ = places_of_times(part, window.whole.times_jd);
    for (int& column : columns_) column /= window.pols.front().by_time.bin.cols;
  }

  double magnitude(std::int64_t at) const {
    const float* value = image_.values + at * image_.parts();
    const double imaginary = image_.layout.complex ? value[1] : 0;
    return std::sqrt(double{value[0]} * value[0] + imaginary * imaginary);
  }

  void add_image(int index, int group, const Tile& tile, int pol) {
    WindowSurvey& window = windows_[index];
    const Baseline baseline = groups_[group].baseline;
    const bool measured = column_of_group_[group] >= 0;
    auto& [by_time, by_baseline, powers] = window.pols[pol];
    const Shape shape = image_.layout.shape;
    // The cap keeps one baseline's RFI from standing for all, and leaves a lone waterfall's plain.
    const float most_power = std::max(6.F, 60.F / static_cast<float>(window.groups.size()));
    const Level cap = to_level(powers ? std::sqrt(2 * most_power) : most_power);
    Occupancy all;
    Occupancy given;
    const Region region = tile.own_within();
    for (int row = region.rows.first; row < region.rows.end(); ++row) {
      const int channel = tile.held.rows.first + row;
      Cell* cells = &by_time.cells[by_time.shape.offset({channel / by_time.bin.rows, 0})];
      Occupancy own;
      double amplitudes = 0;
      for (int time = region.cols.first; time < region.cols.end(); ++time) {
        const std::int64_t at = shape.offset({row, time});
        if (image_.masks[at] >= kInvalid) continue;
        const double amplitude = magnitude(at);
        amplitudes += amplitude;
        // A label counts even if a stage has blanked its sample since.
        const int labelled = final_masks_[at] < kInvalid ? final_masks_[at] : image_.masks[at];
        own.merge({labelled, 1});
        given.merge({image_.masks[at], 1});
        Cell& cell = cells[columns_[time]];
        cell.labelled += labelled;
        ++cell.samples;
        if (!measured) continue;
        cell.amplitudes += amplitude;
        ++cell.amplitude_count;
        const Level level =
            levels_ != nullptr ? levels_[shape.transposed().offset({time, row})] : kNoLevel;
        if (level == kNoLevel) continue;
        cell.residuals += std::clamp<int>(level, -cap, cap);
        ++cell.residual_count;
      }
      window.channels[channel / window.channel_width].merge(own);
      all.merge(own);
      if (!measured) continue;
      Cell& cell = by_baseline.cells[by_baseline.shape.offset(
          {channel / by_baseline.bin.rows, column_of_group_[group] / by_baseline.bin.cols})];
      cell.amplitudes += amplitudes;
      cell.amplitude_count += own.samples;
    }
    survey_.groups[group].merge(given);
    BaselineSums& sums = window.baselines[pol][place_of_group_[group]];
    sums.occupancy.merge(all);
    // Only the full survey shows noises.
    if (const auto noise =
            measures_noise_ ? noise_of(image_, groups_[group].holds_powers(pol)) : std::nullopt) {
      sums.noises += *noise;
      ++sums.tiles;
    }
    for (const int antenna : std::set{baseline.ant1, baseline.ant2}) {
      if (antenna >= 0) window.antennas[antenna].merge(all);
    }
  }

  std::span<const WaterfallGroup> groups_;
  std::unique_ptr<Backend> host_ = make_cpu_backend();
  Survey survey_;  ///< A window is null here if it has changed since the last `so_far`.
  std::vector<WindowSurvey> windows_;

  std::vector<int> column_of_group_;  ///< -1 for a group of which only the labels count.
  std::vector<int> place_of_group_;   ///< Its index in its window's `baselines`.
  bool measures_noise_ = false;
  Planes image_;
  const MaskBits* final_masks_ = nullptr;
  const Level* levels_ = nullptr;  ///< Null if the image's residuals do not count.
  std::vector<int> columns_;
};

}  // namespace

Pipeline surveyed_stages(Pipeline pipeline) {
  for (Stage& stage : pipeline.stages)
    stage.enabled = stage.enabled && stage.type->role != Role::injects_rfi;
  pipeline.stages.resize(labelling_stages(pipeline));
  return pipeline.stages.empty() ? Pipeline() : pipeline;
}

Pipeline flaggers_in_place(const Pipeline& pipeline, const WaterfallGroup& group, Shape largest) {
  Pipeline flaggers = surveyed_stages(pipeline);
  for (; !flaggers.stages.empty(); flaggers = surveyed_stages(flaggers)) {
    try {
      const Plan plan = plan_waterfall(flaggers, group.image_layout(), largest, group.info());
      if (!plan.state.moved && !plan.state.may_drop) break;
      flaggers.stages.pop_back();
    } catch (const StageError&) {
      flaggers.stages.clear();
    }
  }
  return flaggers;
}

Buffer<MaskBits> masks_after(const Pipeline& flaggers, const PipelineBatch& start) {
  Backend& backend = start.backend();
  const std::int64_t each = start.layout().samples();
  Buffer<MaskBits> masks = backend.allocate<MaskBits>(start.count() * each);
  run_pipeline(flaggers, start, [&](PipelineBatch& part) {
    backend.copy(masks.get() + part.geometry.traces().front().origin.image * each,
                 part.pixels.resolve().masks.get(), part.count() * each);
  });
  return masks;
}

Survey survey_observation(Observation& observation, const Edits& edits, std::int64_t memory,
                          const SurveyEngine* engine, const Progress& progress,
                          const std::function<void(Survey)>& report) {
  using namespace std::chrono_literals;
  Surveyor surveyor(observation, memory / 2 / kBytesPerCell);
  Clock::time_point due = Clock::now() + 200ms;
  Pipeline pipeline =
      engine != nullptr
          ? flaggers_in_place(engine->pipeline, observation.groups().front(), observation.largest())
          : Pipeline();
  const double prepared = needs_first_pass(pipeline) ? 0.3 : 0;
  if (engine != nullptr)
    pipeline =
        engine->first_passes.prepare(pipeline, engine->backend, part_of(progress, 0, prepared));
  // The engine takes about as much memory again as the samples that it works on.
  const PassSizes sizes{memory / (engine != nullptr ? 8 : 4), Memory{memory}.batch_bytes(),
                        engine != nullptr};
  // Statistics are taken tile by tile here, which is close enough for an overview.
  const Tiling tiling(observation.groups(), {.judges_tile = engine != nullptr}, sizes.pass_bytes);
  WaterfallStream stream({observation, edits, sizes, tiling.units()},
                         part_of(progress, prepared, 1));
  while (const std::optional<WaterfallBatch> waterfalls = stream.next()) {
    surveyor.add(*waterfalls,
                 engine != nullptr ? judge(*waterfalls, engine->backend, pipeline)
                                   : Judged{waterfalls->samples.masks},
                 tiling);
    const Clock::time_point start = Clock::now();
    if (!report || start < due) continue;
    report(surveyor.so_far());
    due = Clock::now() + std::max<Clock::duration>(300ms, 10 * (Clock::now() - start));
  }
  Survey survey = surveyor.so_far();
  survey.complete = true;
  return survey;
}

}  // namespace rfiscope
