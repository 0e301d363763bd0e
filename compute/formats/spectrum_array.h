// Reads spectra from a StoredArray a tile at a time, so that a request decompresses no chunk twice.

#pragma once

#include <memory>

#include "catalogue/spectrum.h"
#include "storage/parallel_reading.h"
#include "storage/stored_array.h"

namespace rfiscope {

/// The array has an axis of rows and one of channels. Its other axes, flattened, number the planes.
class SpectrumArray {
 public:
  SpectrumArray(std::unique_ptr<StoredArray> array, int row_axis, int channel_axis,
                ExpandedChunks& expanded);

  const StoredArray::Form& form() const { return array_->form(); }

  void read_values(std::span<const Spectrum> spectra, const Progress& progress) const;
  /// Adds labels. It must follow `read_values`, which clears them.
  void read_labels(std::span<const Spectrum> spectra, const Progress& progress) const;
  void read_weights(std::span<const Spectrum> spectra, const Progress& progress) const;
  void read_strengths(std::span<const Spectrum> spectra) const;

 private:
  enum class Role : std::uint8_t { values, labels, weights, strengths };

  /// A spectrum, with the tile of rows and planes that it lies in.
  struct Located {
    std::int64_t tile;
    std::int64_t row;  ///< A copy of the spectrum's, which makes sorting quicker.
    const Spectrum* spectrum;
  };

  /// Spectra, and a range of their channels, that one read of the array can fetch.
  struct Task {
    std::span<const Located> spectra;
    Span channels;
  };

  void choose_tile();
  template <class Visit>
  void for_each_plane_axis(std::int64_t plane, Visit visit) const;
  std::vector<Located> in_file_order(std::span<const Spectrum> spectra) const;
  std::vector<Task> tasks_of(std::span<const Located> order) const;
  Box box_of(const Task& task) const;
  Box chunk_at(const Task& task) const;
  bool is_far(const Located& a, const Located& b, std::int64_t gap_bytes) const;
  void invalidate(const Task& task, const Box& unwritten) const;
  /// `source` is the array, or a chunk of it that begins at `origin`.
  template <class T>
  void copy(const Task& task, const StoredArray& source, const Extents& origin, Role role,
            Scratch& scratch) const;
  void run(const Task& task, Role role, Scratch& scratch) const;
  void read(std::span<const Spectrum> spectra, Role role, const Progress& progress) const;

  std::unique_ptr<StoredArray> array_;
  int row_axis_;
  int channel_axis_;
  ExpandedChunks& expanded_;
  Extents tile_;
  std::int64_t row_bytes_ = 0;  ///< Of a tile.
};

}  // namespace rfiscope
