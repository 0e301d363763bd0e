// Reads an array that the user names from an HDF5 file of no known layout.

#include "formats/array_reader.h"
#include "formats/readers.h"
#include "storage/hdf5/dataset_array.h"

namespace rfiscope {
namespace {

using hdf5::Node;
using Offers = std::vector<ArrayUnnamed::Offer>;

Offers arrays_in(const Node& file) {
  Offers offers;
  for (const std::string& path : file.datasets()) {
    const Node dataset = file.open(path);
    const hdf5::Dims shape = dataset.shape();
    if (shape.size() >= 2 && hdf5::holds_numbers(dataset))
      offers.push_back({path, {shape.begin(), shape.end()}});
  }
  return offers;
}

ArrayOpener named_opener(const Node& file, const std::string& path) {
  if (!file.has(path))
    throw Error("{} has no dataset {}; it has {}.", file.file(), path, describe(arrays_in(file)));
  return hdf5_opener(file, path);
}

}  // namespace

ArrayOpener hdf5_opener(const Node& file, const std::string& path) {
  return [name = file.file(), path](ExpandedChunks& /*expanded*/) {
    return hdf5::open_array(Node::open_file(name).open(path));
  };
}

std::unique_ptr<Reader> open_plain_hdf5(const Node& file, const FormatOptions& options) {
  if (options.dataset.empty()) {
    const Offers offers = arrays_in(file);
    if (offers.empty()) throw Error("{} is HDF5 with {}.", file.file(), describe(offers));
    throw ArrayUnnamed(
        fmt::format("{} is HDF5 of no known layout, so name its array with --dataset; it has {}.",
                    file.file(), describe(offers)),
        offers);
  }
  const ArrayOpener values = named_opener(file, options.dataset);
  const auto axes = ArrayAxes::parse(options, hdf5::open_array(file.open(options.dataset))->form());
  return std::make_unique<ArrayReader>(
      Catalogue{.name = file.file(), .format = "hdf5"}, axes, values,
      options.label_dataset.empty() ? nullptr : named_opener(file, options.label_dataset));
}

}  // namespace rfiscope
