// Reads many waterfalls in few passes through their files, within a memory budget. WaterfallStream
// is built on it; only code that copies or counts a file's own flags uses it directly.

#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <future>

#include "observation/host_samples.h"
#include "observation/observation.h"

namespace rfiscope {

/// Consecutive groups that share a layout and a WaterfallInfo, or one tile, with their samples.
struct SpectrumRun {
  std::span<const WaterfallGroup> groups;
  int first_group = 0;  ///< An index into the groups that the reader was given.
  HostSamples spectra;  ///< Ordered (group, polarisation, time, channel), as in the files.
};

/// Reads the next pass on a second thread while the caller works, if two passes fit in memory.
class PassReader {
 public:
  /// The observation and the groups must outlive the reader. `with_label_info`: see Observation.
  PassReader(Observation& observation, std::span<const WaterfallGroup> groups, PassSizes sizes,
             Progress progress, bool with_label_info = false,
             const HostAllocator& allocate = allocate_host);
  PassReader(const PassReader&) = delete;
  PassReader& operator=(const PassReader&) = delete;
  ~PassReader() { abandoned_ = true; }

  /// Returns nothing after the last run. A run that is kept holds its whole pass in memory.
  std::optional<SpectrumRun> next();
  /// Reports the caller's progress on the current run. Throws Cancelled if the job was stopped.
  void report(double share) const;

 private:
  void begin_pass();
  HostSamples read(std::size_t pass, const Progress& progress);

  Observation& observation_;
  std::span<const WaterfallGroup> groups_;
  std::int64_t batch_bytes_;
  Progress progress_;
  bool with_label_info_;

  bool reads_ahead_ = false;
  std::deque<Span> passes_;  ///< Ranges of `groups_`, like the runs.
  std::size_t passes_begun_ = 0;
  std::deque<Span> runs_left_;  ///< The rest of the current pass.
  Span run_;
  std::optional<HostSamples> spectra_;  ///< The start of the next run.
  std::array<ReusedSamples, 2> memory_;
  std::atomic<bool> abandoned_ = false;
  std::future<HostSamples> ahead_;  ///< Last member, so its thread ends before the others die.
};

double flagged_fraction(Observation& observation, Memory memory, const Progress& progress);

}  // namespace rfiscope
