// Reads Breakthrough Listen's HDF5 filterbanks (FBH5).

#include "formats/filterbank.h"
#include "formats/readers.h"
#include "storage/hdf5/dataset_array.h"

namespace rfiscope {

std::unique_ptr<Reader> open_breakthrough_listen(const hdf5::Node& file) {
  const hdf5::Node data = file.open("data");
  FilterbankHeader header{.file = file.file(), .source = data.attribute_text("source_name")};
  for (const char* keyword : {"fch1", "foff", "tstart", "tsamp", "telescope_id"}) {
    const std::vector<double> numbers = data.attribute_numbers(keyword);
    if (numbers.size() == 1) header.numbers[keyword] = numbers.front();
  }

  Catalogue known{.format = "fbh5"};
  const hdf5::Dims shape = data.shape();
  ArrayOpener mask = file.has("mask") ? hdf5_opener(file, "mask") : nullptr;
  if (mask && file.open("mask").shape() != shape) {
    known.warnings.push_back(
        fmt::format("/mask in {} has the shape {}, unlike its data, so it is not used.",
                    file.file(), hdf5::text_of(file.open("mask").shape())));
    mask = nullptr;
  }
  return open_filterbank(header, std::move(known), {shape.begin(), shape.end()},
                         hdf5_opener(file, "data"), mask);
}

}  // namespace rfiscope
