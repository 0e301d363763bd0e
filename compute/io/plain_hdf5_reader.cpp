#include "core/error.h"
#include "core/text.h"
#include "io/formats.h"
#include "io/hdf5/spectrum_array.h"

namespace rfiscope {
namespace {

using hdf5::Node;

constexpr double kMostImages = 1e7;

std::string arrays_in(const Node& file) {
  std::vector<std::string> arrays;
  for (const std::string& path : file.datasets()) {
    const Node dataset = file.open(path);
    if (dataset.shape().size() >= 2 && hdf5::SpectrumArray::holds_numbers(dataset)) {
      arrays.push_back(path + " " + hdf5::text_of(dataset.shape()));
    }
  }
  return arrays.empty() ? "it has no array of two or more axes"
                        : "it has " + list_of(arrays, "and");
}

hdf5::SpectrumArray open_images(const Node& file, const std::string& path) {
  if (!file.has(path)) throw Error("{} has no dataset {}; {}.", file.file(), path, arrays_in(file));
  Node dataset = file.open(path);
  const auto rank = static_cast<int>(dataset.shape().size());
  if (rank < 2) {
    throw Error("{} in {} has the shape {}; expected (channel, time) or (n, channel, time).", path,
                file.file(), hdf5::text_of(dataset.shape()));
  }
  return {std::move(dataset), rank - 1, rank - 2};
}

class PlainHdf5Reader final : public Reader {
 public:
  PlainHdf5Reader(const Node& file, const OpenOptions& options)
      : values_(open_images(file, options.dataset)) {
    const hdf5::Dims& shape = values_.shape();
    if (!options.label_dataset.empty()) labels_ = open_images(file, options.label_dataset);
    if (labels_ && labels_->shape() != shape) {
      throw Error("In {}, {} has the shape {} but {} has {}; labels must match their data.",
                  file.file(), options.label_dataset, hdf5::text_of(labels_->shape()),
                  options.dataset, hdf5::text_of(shape));
    }
    double images = 1;
    for (std::size_t i = 0; i + 2 < shape.size(); ++i) images *= static_cast<double>(shape[i]);
    if (images > kMostImages) {
      throw Error("{} in {} has {:.0f} images; expected {:.0f} at most.", options.dataset,
                  file.file(), images, kMostImages);
    }

    catalogue_ = {.name = file.file(),
                  .format = "hdf5",
                  .complex = values_.complex(),
                  .times_jd = Axis::unknown(static_cast<int>(shape.back())),
                  .bands = {{0, Axis::unknown(static_cast<int>(shape[shape.size() - 2])), {""}}}};
    for (int index = 0; index < images; ++index) {
      catalogue_.tracks.push_back({.times_jd = catalogue_.times_jd, .index = index});
    }
  }

  void read(std::span<const Piece> pieces, const Progress& progress) override {
    std::vector<hdf5::Spectrum> spectra;
    for (const Piece& piece : pieces) {
      for (int time = piece.times.first; time < piece.times.end(); ++time) {
        spectra.push_back({time, piece.track, piece.channels, piece.spectrum(time)});
      }
    }
    values_.read_values(spectra, part_of(progress, 0, 0.8));
    if (labels_) labels_->read_labels(spectra, part_of(progress, 0.8, 1));
  }

 private:
  hdf5::SpectrumArray values_;
  std::optional<hdf5::SpectrumArray> labels_;
};

}  // namespace

std::unique_ptr<Reader> open_plain_hdf5(const Node& file, const OpenOptions& options) {
  if (options.dataset.empty()) {
    throw Error("{} is not a UVH5 file, so name its array with --dataset; {}.", file.file(),
                arrays_in(file));
  }
  return std::make_unique<PlainHdf5Reader>(file, options);
}

}  // namespace rfiscope
