#include "core/error.h"
#include "io/formats.h"
#include "io/uv_header.h"

namespace rfiscope {
namespace {

/// `nsamples` is never read: valid files have it zero or negative everywhere.
class Uvh5Reader final : public Reader {
 public:
  explicit Uvh5Reader(const hdf5::Node& file)
      : header_(file, catalogue_),
        visibilities_(header_.open_array(file.open("Data/visdata"))),
        flags_(header_.open_array(file.open("Data/flags"))) {
    catalogue_.name = file.file();
    catalogue_.format = "uvh5";
    catalogue_.complex = visibilities_.complex();
  }

  void read(std::span<const Piece> pieces, const Progress& progress) override {
    const std::vector<hdf5::Spectrum> spectra = header_.spectra_of(pieces);
    visibilities_.read_values(spectra, part_of(progress, 0, 0.8));
    flags_.read_labels(spectra, part_of(progress, 0.8, 1));
  }

 private:
  UvHeader header_;
  hdf5::SpectrumArray visibilities_;
  hdf5::SpectrumArray flags_;
};

}  // namespace

std::unique_ptr<Reader> open_uvh5(const hdf5::Node& file) {
  return std::make_unique<Uvh5Reader>(file);
}

}  // namespace rfiscope
