#include "stages/blank.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "primitives/blank.h"
#include "stages/stage.h"

namespace rfiscope::stages {
namespace {

/// Integers of up to this many bits have 0 as an ordinary value.
constexpr int kFewBits = 16;

/// A shorter run of wholly labelled times counts as RFI, since a broadband burst can fill a short
/// scan or a file of two integrations.
constexpr int kFewestDeadTimes = 4;

bool lists(const Stage& stage, const char* samples) {
  return std::ranges::count(stage["samples"].words, samples) > 0;
}

using Table = std::vector<std::uint8_t>;

/// Returns 1 for each time of each image that has no clean sample.
Table unclean_times(PipelineBatch& batch) {
  const Grid times{batch.count(), {1, batch.shape().cols}};
  const auto unclean = batch.backend().allocate<std::uint8_t>(times.samples());
  batch.backend().run(DeadTimesJob{times, Planes(batch.pixels.resolve()), unclean.get()});
  return batch.backend().download(unclean, times.samples());
}

/// Finds the times of one waterfall whose labels only mean that the receiver was dead: long enough
/// runs of whole scans or files without a clean sample.
class DeadTimes {
 public:
  DeadTimes(const WaterfallInfo& info, int times) {
    std::set<int> starts{0, times};
    starts.insert(info.scan_starts.begin(), info.scan_starts.end());
    starts.insert(info.file_starts.begin(), info.file_starts.end());
    for (int first = 0; const int end : starts | std::views::drop(1)) {
      suspects_.push_back({first, end - first});
      first = end;
    }
    fewest_ = std::min(kFewestDeadTimes, times);
  }

  /// Takes what `unclean_times` gives for the times from `first` on.
  void see(std::span<const std::uint8_t> unclean, int first) {
    std::erase_if(suspects_, [&](Span stretch) {
      const Span seen = stretch.within({first, static_cast<int>(unclean.size())});
      return seen.count > 0 &&
             std::ranges::count(unclean.subspan(seen.first - first, seen.count), 0) > 0;
    });
  }
  bool is_possible() const { return !suspects_.empty(); }
  int shortest_run() const {
    return std::max(fewest_, std::ranges::min(suspects_, {}, &Span::count).count);
  }

  /// Sets `dead` to 1 at the dead times. It stands for the times from `first` on.
  void mark(std::span<std::uint8_t> dead, int first) const {
    for (auto stretch = suspects_.begin(); stretch != suspects_.end();) {
      Span run = *stretch++;
      for (; stretch != suspects_.end() && stretch->first == run.end(); ++stretch)
        run.count += stretch->count;
      const Span own = run.within({first, static_cast<int>(dead.size())});
      if (run.count >= fewest_ && own.count > 0)
        std::ranges::fill(dead.subspan(own.first - first, own.count), 1);
    }
  }

 private:
  std::vector<Span> suspects_;  ///< The scans and files in which no clean sample has been seen.
  int fewest_;
};

std::vector<DeadTimes> measure_dead_times(const PipelineBatch& batch, const TileInputs& tiles) {
  const Tile& place = *batch.geometry.tile;
  std::vector<DeadTimes> all(
      batch.state.info.pols,
      {batch.state.moved ? WaterfallInfo() : place.measures->info, place.whole.cols});
  tiles([&](PipelineBatch& tile) {
    tile.drop_margins();
    const Table unclean = unclean_times(tile);
    const std::size_t cols = tile.shape().cols;
    for (std::size_t image = 0; const ImageTrace& trace : tile.geometry.traces())
      all[trace.origin.image].see(std::span(unclean).subspan(image++ * cols, cols),
                                  tile.geometry.tile->held.cols.first);
    return std::ranges::any_of(all, &DeadTimes::is_possible);
  });
  return all;
}

/// Returns 1 for each dead time of each image.
Table dead_times(PipelineBatch& batch) {
  const std::size_t cols = batch.shape().cols;
  Table dead(batch.count() * cols);
  if (batch.needs_measures() && !batch.geometry.tile->measures->is_sample) {
    const auto all = batch.measured(
        "dead", [&](const TileInputs& tiles) { return measure_dead_times(batch, tiles); });
    for (std::size_t image = 0; const ImageTrace& trace : batch.geometry.traces())
      (*all)[trace.origin.image].mark(std::span(dead).subspan(image++ * cols, cols),
                                      batch.geometry.tile->held.cols.first);
    return dead;
  }
  const Table unclean = unclean_times(batch);
  const DeadTimes unseen(batch.state.info, batch.shape().cols);
  for (std::size_t first = 0; first < dead.size(); first += cols) {
    DeadTimes own = unseen;
    own.see(std::span(unclean).subspan(first, cols), 0);
    own.mark(std::span(dead).subspan(first, cols), 0);
  }
  return dead;
}

bool has_any(const Table& table) {
  return std::ranges::count(table, 1) > 0;
}

bool has_zeros(std::span<const MaskCounts> counts, Zeros zeros) {
  // An invalid zero is not counted, but it may have a label to lose.
  return std::ranges::any_of(counts, [&](const MaskCounts& own) {
    return own.zeros > 0 || (zeros == Zeros::all && own.invalid > 0);
  });
}

/// Whether any image has enough unclean samples to fill a run of dead times.
bool may_be_dead(const PipelineBatch& batch, std::span<const MaskCounts> counts) {
  if (batch.needs_measures()) return true;
  const std::int64_t fewest = std::int64_t{batch.shape().rows} *
                              DeadTimes(batch.state.info, batch.shape().cols).shortest_run();
  return std::ranges::any_of(
      counts, [&](const MaskCounts& own) { return own.labelled + own.invalid >= fewest; });
}

void blank_by_content(PipelineBatch& batch, Zeros zeros, bool dead) {
  if (zeros != Zeros::none && batch.state.logarithmic)
    batch.warnings.emplace_back(
        "after log10 it takes amplitudes of 1 for zeros; move it before stretch.");
  if (dead && batch.shape().samples() < batch.geometry.canvas.samples())
    batch.warnings.emplace_back(
        "it takes a patch that RFI fills for a dead antenna's; move it before patches.");
  Table times;
  if (!batch.is_dry_run()) {
    // Most data have nothing to blank, and looking costs less than a copy.
    const std::vector<MaskCounts> counts = batch.pixels.count_masks(zeros);
    if (dead && may_be_dead(batch, counts)) times = dead_times(batch);
    if (!has_any(times) && !has_zeros(counts, zeros)) return;
    times.resize(std::int64_t{batch.count()} * batch.shape().cols);
  }
  const auto table = batch.backend().upload(times);
  batch.pixels.transform(batch.layout(), BlankJob{.zeros = zeros, .dead = table.get()});
}

void apply_blank(const Stage& stage, PipelineBatch& batch) {
  require_amplitudes(batch);
  const int bits = batch.integers().bits;
  const bool labelled_zeros = lists(stage, "labelled_zeros") && (bits == 0 || bits > kFewBits);
  const Zeros zeros = lists(stage, "zeros") ? Zeros::all
                      : labelled_zeros      ? Zeros::labelled
                                            : Zeros::none;
  const bool dead = lists(stage, "dead");
  if (zeros != Zeros::none || dead) blank_by_content(batch, zeros, dead);
  if (!lists(stage, "labelled")) return;
  batch.pixels.blank_labelled();
  batch.state.unlabelled_by = "blank";
}

}  // namespace

const StageType& blank() {
  static const StageType type{
      .name = "blank",
      .title = "Blank samples",
      .help = "Makes samples invalid, and takes their labels away.",
      .reach = any_tile,
      .parameters = {{.key = "samples",
                      .title = "Samples",
                      .type = Type::choice,
                      .arity = Arity::list,
                      .initial = to_value("labelled"),
                      .help = "Which: the labelled ones, exact zeros, or dead ones. Those are of a "
                              "wholly labelled image, or of "
                              "wholly labelled scans or files over 4 times or more, since a dead "
                              "antenna is not RFI. Nor is a labelled "
                              "zero, which marks missing data except in integers of up to 16 bits.",
                      .choices = {"labelled", "zeros", "dead", "labelled_zeros"}}},
      .apply = apply_blank,
      .reads_labels = [](const Stage& stage) { return stage["samples"] != to_value("zeros"); },
      .is_safeguard = true};
  return type;
}

}  // namespace rfiscope::stages

bool rfiscope::blanks(const Pipeline& pipeline, const char* samples) {
  return std::ranges::any_of(pipeline.stages, [&](const Stage& stage) {
    return stage.enabled && stage.is("blank") && stages::lists(stage, samples);
  });
}
