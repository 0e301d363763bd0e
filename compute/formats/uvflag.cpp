// Reads pyuvdata's UVFlag files, and the flags of its calh5 files. Metrics become values; flags
// become both values and labels.

#include <fmt/ranges.h>

#include <algorithm>

#include "formats/readers.h"
#include "formats/uv_reader.h"

namespace rfiscope {
namespace {

constexpr const char* kMetrics = "Data/metric_array";

/// Returns the index in `words` of a header item's text.
int choice_of(const hdf5::Node& file, const std::string& item,
              const std::vector<std::string>& words) {
  const std::vector<std::string> stored = file.open("Header/" + item).read_strings();
  const auto found = std::ranges::find(words, stored.empty() ? "" : stored.front());
  if (found == words.end()) {
    throw Error("The {} of {} is none of {}.", item, file.file(), fmt::join(words, ", "));
  }
  return static_cast<int>(found - words.begin());
}

class UvflagReader final : public UvReader {
 public:
  /// `path` names the array, which holds flags unless it is kMetrics.
  UvflagReader(const hdf5::Node& file, const char* format, UvHeader::Rows rows, std::string path)
      : UvReader(file, rows), path_(std::move(path)) {
    catalogue_.format = format;
    const SpectrumArray array = open_array(file);
    catalogue_.complex = array.form().complex;
    catalogue_.parts = array.form().parts;
  }

  void read(std::span<const ReadRegion> regions, const Progress& progress) override {
    const SpectrumArray array = open_array(hdf5::Node::open_file(catalogue_.name));
    const std::vector<Spectrum> spectra = header_.spectra_of(regions);
    array.read_values(spectra, part_of(progress, 0, flags_ ? 0.5 : 1));
    if (flags_) array.read_labels(spectra, part_of(progress, 0.5, 1));
  }

  void read_as_labels(std::span<const ReadRegion> regions, const Progress& progress) override {
    if (!flags_)
      throw Error("{} holds metrics, not flags, so it cannot give labels.", catalogue_.name);
    open_array(hdf5::Node::open_file(catalogue_.name))
        .read_labels(header_.spectra_of(regions), progress);
  }

 private:
  SpectrumArray open_array(const hdf5::Node& file) const {
    return header_.open_array(file, path_, *expanded_);
  }

  std::string path_;
  bool flags_ = path_ != kMetrics;
};

}  // namespace

std::unique_ptr<Reader> open_uvflag(const hdf5::Node& file) {
  const int rows = choice_of(file, "type", {"baseline", "waterfall", "antenna"});
  const bool flags = choice_of(file, "mode", {"metric", "flag"}) == 1;
  return std::make_unique<UvflagReader>(file, "uvflag", static_cast<UvHeader::Rows>(rows),
                                        flags ? "Data/flag_array" : kMetrics);
}

std::unique_ptr<Reader> open_calh5(const hdf5::Node& file) {
  if (!file.has("Header/freq_array")) throw no_flags_by_channel(file.file());
  return std::make_unique<UvflagReader>(file, "calh5", UvHeader::Rows::antennas, "Data/flags");
}

}  // namespace rfiscope
