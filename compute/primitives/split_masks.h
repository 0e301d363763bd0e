// Parts masks into the two arrays that Python hands to a network.

#pragma once

#include "primitives/backend.h"
#include "primitives/grid.h"

namespace rfiscope {

RFISCOPE_SHARED std::uint8_t label_of(MaskBits mask_bits) {
  return mask_bits & kLabelled;
}

RFISCOPE_SHARED std::uint8_t validity_of(MaskBits mask_bits) {
  return mask_bits < kInvalid ? 1 : 0;
}

/// `label_of` for each byte of a word.
template <class Word>
RFISCOPE_SHARED Word labels_in(Word masks) {
  return masks & (~Word{0} / 0xFF * kLabelled);
}

/// `validity_of` for each byte of a word.
template <class Word>
RFISCOPE_SHARED Word validities_in(Word masks) {
  return labels_in<Word>(~masks / kInvalid);
}

/// Leaves only the labels in `masks`, and writes 1 to `valid` for each valid sample.
struct SplitMasksJob {
  /// The mask bytes that a GPU thread moves at once.
  struct alignas(16) Run {
    std::array<std::uint32_t, 4> words;
  };

  Grid grid;  ///< One row, with a point per Run. The last may be short.
  std::int64_t samples = 0;
  MaskBits* masks = nullptr;
  std::uint8_t* valid = nullptr;

  RFISCOPE_SHARED void operator()(int /*image*/, Point p) const {
    constexpr std::int64_t kBytes = sizeof(Run);
    const std::int64_t first = p.col * kBytes;
    const bool aligned =
        (reinterpret_cast<std::uintptr_t>(masks) | reinterpret_cast<std::uintptr_t>(valid)) %
            kBytes ==
        0;
    if (samples - first < kBytes || !aligned) {
      for (std::int64_t at = first; at < samples && at < first + kBytes; ++at) {
        valid[at] = validity_of(masks[at]);
        masks[at] = label_of(masks[at]);
      }
      return;
    }
    Run labels = reinterpret_cast<const Run*>(masks)[p.col];
    Run good{};
    std::uint32_t any = 0;
    for (int i = 0; i < 4; ++i) {
      any |= labels.words[i];
      good.words[i] = validities_in(labels.words[i]);
      labels.words[i] = labels_in(labels.words[i]);
    }
    reinterpret_cast<Run*>(valid)[p.col] = good;
    if (any != labels_in(any)) reinterpret_cast<Run*>(masks)[p.col] = labels;
  }
};

/// Runs a SplitMasksJob on the images' masks, unless `valid` is null.
inline void split_masks(Backend& backend, const Planes& images, std::uint8_t* valid) {
  constexpr std::int64_t kAtOnce = std::int64_t{1} << 33U;
  const std::int64_t samples = images.count * images.layout.samples();
  for (std::int64_t first = 0; valid != nullptr && first < samples; first += kAtOnce) {
    const std::int64_t count = samples - first < kAtOnce ? samples - first : kAtOnce;
    const auto runs = static_cast<int>(divide_up<std::int64_t>(count, sizeof(SplitMasksJob::Run)));
    backend.run(SplitMasksJob{{1, {1, runs}}, count, images.masks + first, valid + first});
  }
}

}  // namespace rfiscope
