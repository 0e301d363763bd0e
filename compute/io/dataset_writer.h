#pragma once

#include <optional>

#include "core/batch.h"
#include "core/coordinates.h"
#include "io/catalogue.h"
#include "io/hdf5/node.h"

namespace rfiscope {

/// Where an exported image came from.
struct Origin {
  int file = 0;
  Baseline baseline;
  int index = 0;
  std::string pol;
  int spw = 0;
  Point corner;
  int view = 0;
  int copy = 0;
  /// The coordinates along each of its axes, before its view.
  std::array<double, 3> first{};
  std::array<double, 3> step{};
};

struct DatasetHeader {
  Layout layout;
  bool has_channels = false;  ///< Whether images have an axis of planes, even if of length 1.
  std::string pipeline_yaml;
  std::vector<Coordinates> axes;
  std::vector<std::string> sources;
};

/// Writes the HDF5 dataset that docs/dataset.md describes, a batch at a time.
class DatasetWriter {
 public:
  DatasetWriter(const PendingFile& file, const DatasetHeader& header);

  /// The arrays are in host memory, laid out as in a Batch.
  void append(std::span<const Origin> origins, const float* values, const Mark* marks);
  void close();

  std::int64_t images() const { return static_cast<std::int64_t>(images_); }
  std::int64_t labelled_samples() const { return labelled_samples_; }
  std::int64_t valid_samples() const { return valid_samples_; }

 private:
  struct Column {
    hdf5::Node dataset;
    hdf5::Handle type;
    hdf5::Dims row;  ///< The shape of one image's entry.
  };

  void create(const std::string& path, hid_t type, const hdf5::Dims& row);
  void append_to(const std::string& path, std::size_t rows, const void* elements);
  void append_origins();

  Layout layout_;
  hdf5::Node file_;
  std::map<std::string, Column> columns_;
  std::vector<Origin> origins_;  ///< Those not yet written.
  std::vector<std::uint8_t> mask_;
  std::size_t images_ = 0;
  std::int64_t labelled_samples_ = 0;
  std::int64_t valid_samples_ = 0;
};

}  // namespace rfiscope
