#pragma once

#include <functional>

#include "io/hdf5/node.h"
#include "io/reader.h"

namespace rfiscope::hdf5 {

/// Some channels of one row and plane of a SpectrumArray, and where they go.
struct Spectrum {
  std::int64_t row = 0;
  std::int64_t plane = 0;
  Span channels;
  Destination target;
};

/// A dataset with an axis of rows and one of channels. Its other axes, flattened, count planes.
/// It is read a tile at a time, so that no chunk is decompressed twice for one request.
class SpectrumArray {
 public:
  SpectrumArray(Node dataset, int row_axis, int channel_axis);

  /// Whether the dataset holds real or complex numbers, or booleans.
  static bool holds_numbers(const Node& dataset);

  bool complex() const { return complex_; }
  const Dims& shape() const { return shape_; }

  void read_values(std::span<const Spectrum> spectra, const Progress& progress) const;
  /// Adds to the labels, so it comes after the values.
  void read_labels(std::span<const Spectrum> spectra, const Progress& progress) const;

 private:
  enum class Number : std::uint8_t { uint8, int32, float32, float64 };

  /// A spectrum, with the tile of rows and planes that it lies in.
  struct Located {
    std::int64_t row_tile;
    std::int64_t plane_tile;
    const Spectrum* spectrum;
  };

  void choose_type();
  void choose_tile();
  Dims position_of(const Spectrum& spectrum) const;
  std::vector<Located> in_file_order(std::span<const Spectrum> spectra) const;
  void read(std::span<const Spectrum> spectra, bool as_labels, const Progress& progress) const;
  template <class T>
  void read_run(std::span<const Located> run, bool as_labels, std::vector<T>& scratch) const;

  Node dataset_;
  Dims shape_;
  Dims tile_;
  int row_axis_;
  int channel_axis_;
  bool filtered_ = false;
  bool complex_ = false;
  Number number_ = Number::float64;
  Handle memory_type_;
};

}  // namespace rfiscope::hdf5
