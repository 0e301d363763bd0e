#include "observation/pass_reader.h"

#include <algorithm>

#include "observation/tiling.h"
#include "storage/hdf5/node.h"

namespace rfiscope {
namespace {

/// The share of a pass's progress that reading takes, when it is not done ahead.
constexpr double kReadingShare = 0.3;

/// Divides the range `all` into runs of at most `most_bytes`, but at least one group. A run is all
/// real or all complex. If `alike`, its groups also share a shape and a WaterfallInfo, and a tile
/// is alone.
std::deque<Span> runs_of(std::span<const WaterfallGroup> groups, Span all, std::int64_t most_bytes,
                         bool alike) {
  std::deque<Span> runs;
  std::int64_t bytes = 0;
  for (int i = all.first; i < all.end(); ++i) {
    bytes += bytes_in_pass(groups[i]);
    if (runs.empty() || bytes > most_bytes || groups[i].complex != groups[i - 1].complex ||
        (alike && (groups[i].tile || groups[i - 1].tile ||
                   groups[i].image_layout() != groups[i - 1].image_layout() ||
                   groups[i].info() != groups[i - 1].info()))) {
      runs.push_back({i, 0});
      bytes = bytes_in_pass(groups[i]);
    }
    ++runs.back().count;
  }
  return runs;
}

/// Returns the largest useful pass for groups like this one. A larger pass would save less time in
/// reading than it takes to map the extra memory.
std::int64_t ample_pass_bytes(const Observation& observation, const WaterfallGroup& group) {
  constexpr std::int64_t kBytesPerFile = 64 * kMegabyte;
  constexpr std::int64_t kBytesPerSeek = kMegabyte;
  constexpr std::int64_t kChunksPerSeek = 4;
  // A filterbank's tiles lie together in its file.
  if (group.tile && !group.baseline.known()) return 2 * kBytesPerFile;
  std::int64_t chunk_rows = 1;
  for (const Catalogue* file : observation.files()) {
    if (!file->rows_per_chunk || !observation.input().labels.empty()) return INT64_MAX;
    chunk_rows = std::max<std::int64_t>(chunk_rows, *file->rows_per_chunk);
  }
  return std::max({kBytesPerFile * std::ssize(group.segments),
                   kBytesPerSeek * group.times_jd.size(),
                   kChunksPerSeek * chunk_rows * bytes_in_pass(group)});
}

}  // namespace

PassReader::PassReader(Observation& observation, std::span<const WaterfallGroup> groups,
                       PassSizes sizes, Progress progress, bool with_label_info,
                       const HostAllocator& allocate)
    : observation_(observation),
      groups_(groups),
      batch_bytes_(sizes.batch_bytes),
      progress_(std::move(progress)),
      with_label_info_(with_label_info) {
  const bool with_weights = sizes.with_weights && observation.has_weights();
  memory_.fill(ReusedSamples(allocate, with_weights));
  // A complex sample and its mask take 9 bytes, and its weight another 4.
  if (with_weights) sizes.pass_bytes = sizes.pass_bytes / 13 * 9;
  reads_ahead_ = std::ranges::all_of(groups_, [&](const WaterfallGroup& group) {
    return bytes_in_pass(group) <= sizes.pass_bytes / 2;
  });
  if (reads_ahead_) sizes.pass_bytes /= 2;
  if (!groups_.empty())
    sizes.pass_bytes = std::min(sizes.pass_bytes, ample_pass_bytes(observation, groups_.front()));
  passes_ = runs_of(groups_, {0, static_cast<int>(groups_.size())}, sizes.pass_bytes, false);
}

HostSamples PassReader::read(std::size_t pass, const Progress& progress) {
  hdf5::prepare_library();
  const auto members = groups_.subspan(passes_[pass].first, passes_[pass].count);
  const std::size_t half = reads_ahead_ ? pass % 2 : 0;
  HostSamples start = memory_.at(half).for_samples(samples_of(members), members.front().complex);
  std::vector<ReadRequest> requests;
  Destination target = start.start();
  for (const WaterfallGroup& group : members) {
    for (int pol = 0; pol < std::ssize(group.pols); ++pol) {
      requests.push_back({&group, pol, target});
      target = target.from(group.layout().shape.samples());
    }
  }
  observation_.read(requests, progress, with_label_info_);
  return start;
}

void PassReader::begin_pass() {
  const std::size_t pass = passes_begun_++;
  const auto report_reading = [&](double share) {
    progress_((passes_[pass].first + kReadingShare * share * passes_[pass].count) /
              static_cast<double>(groups_.size()));
  };
  spectra_.reset();
  if (ahead_.valid()) {
    while (ahead_.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready)
      report_reading(0);
    spectra_ = ahead_.get();
  } else {
    spectra_ = read(pass, report_reading);
  }
  if (reads_ahead_ && pass + 1 < passes_.size()) {
    ahead_ = std::async(std::launch::async, [this, pass] {
      return read(pass + 1, [this](double /*share*/) {
        if (abandoned_) throw Cancelled();
      });
    });
  }
  runs_left_ = runs_of(groups_, passes_[pass], batch_bytes_, true);
}

void PassReader::report(double share) const {
  const Span pass = passes_[passes_begun_ - 1];
  const double reading = reads_ahead_ && passes_begun_ > 1 ? 0 : kReadingShare;
  const double worked = run_.first - pass.first + share * run_.count;
  progress_((pass.first + reading * pass.count + (1 - reading) * worked) /
            static_cast<double>(groups_.size()));
}

std::optional<SpectrumRun> PassReader::next() {
  if (runs_left_.empty()) {
    if (passes_begun_ == passes_.size()) {
      progress_(1);
      return std::nullopt;
    }
    begin_pass();
  }
  run_ = runs_left_.front();
  runs_left_.pop_front();
  report(0);
  SpectrumRun run{groups_.subspan(run_.first, run_.count), run_.first, spectra_.value()};
  spectra_ = run.spectra.from(samples_of(run.groups));
  return run;
}

double flagged_fraction(Observation& observation, Memory memory, const Progress& progress) {
  std::int64_t flagged = 0;
  const PassSizes sizes = PassSizes::within(memory);
  const Tiling tiling(observation.groups(), {}, sizes.pass_bytes / 2);
  PassReader reader(observation, tiling.units(), sizes, progress);
  while (const std::optional<SpectrumRun> run = reader.next()) {
    flagged += std::ranges::count_if(std::span(run->spectra.masks.get(), samples_of(run->groups)),
                                     [](MaskBits bits) { return bits & kLabelled; });
  }
  return static_cast<double>(flagged) / static_cast<double>(samples_of(observation.groups()));
}

}  // namespace rfiscope
