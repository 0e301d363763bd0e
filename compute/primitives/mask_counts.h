// The job that counts each image's labelled, invalid and zero samples.

#pragma once

#include "primitives/warp.h"

namespace rfiscope {

/// Chooses among the samples that are exactly zero.
enum class Zeros : std::uint8_t { none, labelled, all };

RFISCOPE_SHARED bool includes(Zeros zeros, MaskBits mask_bits) {
  return zeros == Zeros::all || (zeros == Zeros::labelled && mask_bits == kLabelled);
}

struct MaskCounts {
  std::uint32_t labelled = 0;  ///< Counts only valid samples.
  std::uint32_t invalid = 0;
  std::uint32_t zeros = 0;  ///< The valid samples among the Zeros that were asked for.

  RFISCOPE_SHARED void add(MaskBits mask_bits) {
    labelled += mask_bits == kLabelled ? 1 : 0;
    invalid += (mask_bits & kInvalid) != 0 ? 1 : 0;
  }
  RFISCOPE_SHARED void add(const Sample& sample, Zeros which) {
    add(sample.mask_bits);
    const bool counts = sample.mask_bits < kInvalid && includes(which, sample.mask_bits);
    zeros += counts && sample.re == 0 && sample.im == 0 ? 1 : 0;
  }
};

/// Zeros are those of the stored samples, before any amplitude operation.
struct CountJob {
  Source source;
  Zeros zeros = Zeros::none;
  /// If it has `warps`, the masks are counted as it would leave them, and no zeros are. Of its
  /// source and target, only the layouts matter.
  WarpJob warp;
  MaskCounts* counts = nullptr;  ///< Added to.
};

}  // namespace rfiscope
