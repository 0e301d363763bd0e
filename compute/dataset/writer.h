// Writes a dataset of any format, with its images in any order.

#pragma once

#include <future>

#include "dataset/encoder.h"

namespace rfiscope {

/// Writes one block of images on a second thread while the next is encoded.
class DatasetWriter {
 public:
  /// `header` and `staging` must outlive the writer. A block has about `bytes_at_once`.
  DatasetWriter(const DatasetHeader& header, StagingDirectory& staging, std::int64_t bytes_at_once);

  /// The batch must be in host memory. The writer may hold on to its buffers after the call, so
  /// reuse them only through ReusedSamples. An image whose position is negative is skipped.
  void put(int part, const Batch& batch, std::span<const std::int64_t> positions,
           std::span<const Origin> origins);
  /// Checkpoints the staging directory in the background, after the pending writes.
  void checkpoint(std::int64_t done);
  /// Call when every position is filled, before committing `staging`. Returns the parts' sums.
  std::vector<Statistics> finish(const Progress& progress);

 private:
  void wait();
  void write(int part, Encoded& encoded, std::span<const std::int64_t> positions) const;
  void pack(Encoded& encoded) const;
  Path records_of(int part) const { return staging_.file(fmt::format("records{}", part)); }

  const DatasetHeader& header_;
  StagingDirectory& staging_;
  std::int64_t bytes_at_once_;
  std::unique_ptr<Store> store_;
  std::array<Encoded, 2> encoded_;
  int next_ = 0;
  std::future<void> writing_;  ///< Last member, so its thread ends before the others die.
};

}  // namespace rfiscope
