#include "dataset/sources.h"

#include <libdeflate.h>
#include <sys/stat.h>

#include <algorithm>

#include "core/random.h"
#include "core/text.h"
#include "storage/raw_file.h"

namespace rfiscope {
namespace {

namespace fs = std::filesystem;

std::optional<int> file_named(const std::string& source, std::span<const std::string> sources,
                              const Observation& observation) {
  const auto named_alike = [name = base_name(source)](const std::string& other) {
    return base_name(other) == name;
  };
  std::vector<int> candidates;
  for (int file = 0; const Catalogue* catalogue : observation.files()) {
    if (std::error_code missing;
        catalogue->name == source || fs::equivalent(catalogue->name, source, missing))
      return file;
    if (named_alike(catalogue->name)) candidates.push_back(file);
    ++file;
  }
  if (candidates.empty() || (fs::exists(source) && std::ranges::count_if(sources, named_alike) > 1))
    return std::nullopt;
  if (candidates.size() > 1 || std::ranges::count_if(sources, named_alike) > 1)
    throw Error("Several files are called {}; give them by the paths that the export had.",
                base_name(source));
  return candidates.front();
}

std::string in_words(const DatasetHeader::Outline& outline) {
  const auto [channels, times, first_hz, first_jd] = outline;
  return count_of(channels, "channel") +
         (first_hz != 0 ? fmt::format(" from {:.10g} MHz", first_hz / 1e6) : "") + " and " +
         count_of(times, "time") + (first_jd != 0 ? fmt::format(" from JD {:.8f}", first_jd) : "");
}

}  // namespace

DatasetHeader::Outline outline_of(const Catalogue& file) {
  const Axis& hertz = file.bands.front().frequencies_hz;
  return {hertz.size(), file.times_jd.size(), hertz.known() ? hertz.front() : 0,
          file.times_jd.known() ? file.times_jd.front() : 0};
}

DatasetHeader::Timeline timeline_of(const WaterfallGroup& group) {
  DatasetHeader::Timeline runs;
  for (const auto& [file, times] : group.segments) runs.push_back({file, times.first, times.count});
  return runs;
}

std::string stamp_of(const Observation& observation) {
  constexpr std::int64_t kBlockBytes = 16 << 10;
  constexpr std::int64_t kBlocksInAll = 1024;
  std::vector<Path> files = observation.stored_files();
  std::erase_if(files, [](const Path& path) { return fs::is_directory(path); });
  const std::int64_t blocks =
      std::max<std::int64_t>(2, kBlocksInAll / std::max<std::int64_t>(1, std::ssize(files)));
  Random modified(0);
  Random contents(0);
  Random changed(0);
  for (const Path& path : files) {
    const RawFile file(path);
    const std::int64_t step = std::max(kBlockBytes, file.size() / blocks);
    for (std::int64_t offset = 0; offset < file.size(); offset += step) {
      const std::string block = file.read(offset, std::min(kBlockBytes, file.size() - offset));
      contents = contents.keyed(libdeflate_crc32(0, block.data(), block.size()));
    }
    struct stat status{};
    stat(path.c_str(), &status);
    modified = modified.keyed(status.st_mtim.tv_sec).keyed(status.st_mtim.tv_nsec);
    // Sampling may miss a change, so add the ctime, which unlike the mtime cannot be set back.
    if (step > kBlockBytes)
      changed = changed.keyed(status.st_ctim.tv_sec).keyed(status.st_ctim.tv_nsec);
  }
  return fmt::format("{:016x}-{:016x}-{:016x}", modified.bits(), contents.bits(), changed.bits());
}

StampMatch compare_stamps(const std::string& a, const std::string& b) {
  const std::vector<std::string> ours = split(a, '-');
  const std::vector<std::string> theirs = split(b, '-');
  if (ours.size() > 1 && theirs.size() > 1 && ours[1] != theirs[1])
    return StampMatch::other_contents;
  return ours.front() == theirs.front() ? StampMatch::same : StampMatch::other_times;
}

std::optional<int> file_of(const DatasetHeader& header, int source,
                           const Observation& observation) {
  const std::optional<int> file = file_named(header.sources[source], header.sources, observation);
  if (!file || source >= std::ssize(header.outlines)) return file;
  const DatasetHeader::Outline then = header.outlines[source];
  const DatasetHeader::Outline now = outline_of(*observation.files()[*file]);
  if (now.channels == then.channels && now.times == then.times &&
      std::abs(now.first_hz - then.first_hz) < 1e-3 &&
      std::abs(now.first_jd - then.first_jd) < 1e-8)
    return file;
  throw Error("{} has {}, but the dataset was made from a file of {}.",
              observation.files()[*file]->name, in_words(now), in_words(then));
}

}  // namespace rfiscope
