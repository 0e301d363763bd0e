// Reads UVH5 files. `nsamples` gives weights but never flags: some valid files have it zero
// everywhere.

#include <algorithm>

#include "formats/readers.h"
#include "formats/uv_reader.h"
#include "formats/uvh5_flags.h"

namespace rfiscope {
namespace {

class Uvh5Reader final : public UvReader {
 public:
  explicit Uvh5Reader(const hdf5::Node& file) : UvReader(file, UvHeader::Rows::baselines) {
    catalogue_.format = "uvh5";
    const StoredArray::Form form = header_.open_array(file, "Data/visdata", *expanded_).form();
    catalogue_.complex = form.complex;
    catalogue_.integers = form.integers;
    catalogue_.parts = form.parts;
    const SpectrumArray flags = header_.open_array(file, "Data/flags", *expanded_);
    std::ranges::copy(flags.form().parts, std::back_inserter(catalogue_.parts));
    catalogue_.has_weights = file.has("Data/nsamples");
    const auto chunk_rows = [](const StoredArray::Form& array) {
      return array.compressed ? static_cast<int>(std::min(array.chunk.at(0), array.shape.at(0)))
                              : 1;
    };
    // Windows share their rows, and virtual arrays do not tell their chunks.
    if (catalogue_.bands.size() == 1 && catalogue_.parts.empty())
      catalogue_.rows_per_chunk = std::max(chunk_rows(form), chunk_rows(flags.form()));
  }

  void read(std::span<const ReadRegion> regions, const Progress& progress) override {
    // Reopen for each read: a night has thousands of files, and an open one holds half a megabyte.
    const auto file = hdf5::Node::open_file(catalogue_.name);
    const std::vector<Spectrum> spectra = header_.spectra_of(regions);
    header_.open_array(file, "Data/visdata", *expanded_)
        .read_values(spectra, part_of(progress, 0, 0.8));
    header_.open_array(file, "Data/flags", *expanded_)
        .read_labels(spectra, part_of(progress, 0.8, 1));
    if (catalogue_.has_weights && regions.front().target.weights != nullptr)
      header_.open_array(file, "Data/nsamples", *expanded_)
          .read_weights(spectra, part_of(progress, 1, 1));
  }

  std::unique_ptr<FlagColumn> flag_column() override {
    return open_uvh5_flags(catalogue_.name, header_);
  }
};

}  // namespace

std::unique_ptr<Reader> open_uvh5(const hdf5::Node& file) {
  return std::make_unique<Uvh5Reader>(file);
}

}  // namespace rfiscope
