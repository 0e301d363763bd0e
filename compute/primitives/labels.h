// The jobs that change labels and keep each sample's LabelInfo up to date.

#pragma once

#include "core/label_info.h"
#include "primitives/flagging.h"

namespace rfiscope {

/// Merges a flagger's labels into the masks, except at invalid samples. Painted edits prevail.
struct RelabelJob {
  Grid grid;
  const MaskBits* masks = nullptr;
  const LabelInfo* label_info = nullptr;  ///< Optional, together with `new_label_info`.
  const MaskBits* labels = nullptr;
  const MaskBits* found = nullptr;  ///< `labels`, unless the flagger builds on earlier labels.
  bool replace = false;
  MaskBits* new_masks = nullptr;
  LabelInfo* new_label_info = nullptr;

  RFISCOPE_SHARED void operator()(int image, Point p) const {
    const std::int64_t at = grid.at(image, p);
    const bool valid = masks[at] < kInvalid;
    MaskBits mask_bits =
        (replace ? masks[at] & kInvalid : masks[at]) | (valid ? labels[at] & kLabelled : 0);
    if (label_info != nullptr) {
      const LabelInfo info = replace ? label_info[at] & ~kFound : label_info[at];
      new_label_info[at] = info | (valid && (found[at] & kLabelled) != 0 ? kFound : 0);
      if ((info & kPainted) != 0)
        mask_bits = (mask_bits & kInvalid) | ((info & kPaintedOn) != 0 ? kLabelled : 0);
    }
    new_masks[at] = mask_bits;
  }
};

/// Makes masks for a range of columns, taking the labels from one bit of the LabelInfo.
struct LabelsFromInfoJob {
  Grid grid;
  Grid whole;
  const MaskBits* masks = nullptr;
  const LabelInfo* label_info = nullptr;
  LabelInfo bit = kFound;
  MaskBits* target = nullptr;

  RFISCOPE_SHARED void operator()(int image, Point p) const {
    const std::int64_t at = whole.at(image, p);
    target[grid.at(image, p)] =
        (masks[at] & kInvalid) | ((label_info[at] & bit) != 0 ? kLabelled : 0);
  }
};

/// Sets kFound where a network's prediction reaches the threshold.
struct ThresholdPredictionsJob {
  Grid grid;
  const float* predictions = nullptr;
  double threshold = 0;
  const LabelInfo* label_info = nullptr;
  LabelInfo* new_label_info = nullptr;

  RFISCOPE_SHARED void operator()(int image, Point p) const {
    const std::int64_t at = grid.at(image, p);
    new_label_info[at] = label_info[at] | (predictions[at] >= threshold ? kFound : 0);
  }
};

/// Gives a network's predictions the true labels as masks, and makes those that are missing
/// invalid.
struct MaskPredictionsJob {
  Grid grid;
  const LabelInfo* label_info = nullptr;
  Planes predictions;

  RFISCOPE_SHARED void operator()(int image, Point p) const {
    const std::int64_t at = grid.at(image, p);
    const bool missing = (label_info[at] & kUnscored) != 0;
    predictions.masks[at] = missing ? kInvalid : (label_info[at] & kTrue) != 0 ? kLabelled : 0;
    if (missing) predictions.values[at] = 0;
  }
};

/// Gives each image of a group the union of the group's labels, in place.
struct ShareLabelsJob {
  Grid grid;  ///< One image per group.
  int members = 1;
  MaskBits* labels = nullptr;

  RFISCOPE_SHARED void operator()(int group, Point p) const {
    MaskBits any = 0;
    for (int i = 0; i < members; ++i) any |= labels[grid.at(group * members + i, p)];
    for (int i = 0; i < members; ++i) labels[grid.at(group * members + i, p)] = any;
  }
};

/// The scale-invariant rank operator (Offringa et al. 2012), in place: labels a sample if it lies
/// in an interval whose unlabelled share is at most eta. Invalid samples count neither way.
struct GrowJob {
  static constexpr int kWhole = 1000;

  Lines lines;
  int eta = 0;  ///< Thousandths, so that ties are exact.
  MaskBits* masks = nullptr;
  int* scratch = nullptr;  ///< One int per sample.

  /// Grows `count` lines that are adjacent in memory, so that the inner loops vectorise.
  template <int kMostLines>
  RFISCOPE_SHARED void grow(std::int64_t start, int count) const {
    constexpr int kMostScore = 2'000'000'000;
    const auto extended = [this](int best, MaskBits mask_bits) {
      const int score = mask_bits >= kInvalid ? 0 : eta - (mask_bits == kLabelled ? 0 : kWhole);
      return (best < 0 ? 0 : best < kMostScore ? best : kMostScore) + score;
    };
    std::array<int, kMostLines> best{};
    for (int i = 0; i < lines.length(); ++i) {
      const std::int64_t at = start + std::int64_t{i} * lines.step();
      for (int k = 0; k < count; ++k) scratch[at + k] = best[k] = extended(best[k], masks[at + k]);
    }
    best = {};
    for (int i = lines.length() - 1; i >= 0; --i) {
      const std::int64_t at = start + std::int64_t{i} * lines.step();
      for (int k = 0; k < count; ++k) {
        const MaskBits mask_bits = masks[at + k];
        const bool reached = scratch[at + k] >= (best[k] > 0 ? -best[k] : 0);
        best[k] = extended(best[k], mask_bits);
        masks[at + k] = mask_bits == 0 && reached ? kLabelled : mask_bits;
      }
    }
  }
};

struct InjectedSample {
  std::int64_t at;
  std::array<float, 2> value;
  LabelInfo strength;
};

/// Adds RFI to valid samples and labels them, in place. No two injections share a sample.
struct InjectJob {
  Grid grid;  ///< One row, with a point per injection.
  const InjectedSample* injections = nullptr;
  Planes target;
  LabelInfo* label_info = nullptr;

  RFISCOPE_SHARED void operator()(int /*image*/, Point p) const {
    const InjectedSample& injection = injections[p.col];
    if (target.masks[injection.at] >= kInvalid) return;
    float* sample = target.values + injection.at * target.parts();
    for (int i = 0; i < target.parts(); ++i)
      sample[i] = lanes::saturate(sample[i] + injection.value[i]);
    target.masks[injection.at] = kLabelled;
    if (label_info == nullptr) return;
    const LabelInfo before = label_info[injection.at] & kStrengthBits;
    label_info[injection.at] = (label_info[injection.at] & kFound) | kTrue |
                               (before > injection.strength ? before : injection.strength);
  }
};

/// Sets the strength of true labels that lack one from their Level, for a range of columns.
struct StrengthJob {
  Grid grid;
  const Level* levels = nullptr;
  Grid whole;
  LabelInfo* label_info = nullptr;

  RFISCOPE_SHARED void operator()(int image, Point p) const {
    LabelInfo& info = label_info[whole.at(image, p)];
    const Level level = levels[grid.at(image, p)];
    if ((info & (kTrue | kStrengthBits)) != kTrue || level == kNoLevel) return;
    info |= strength_bits((lanes::abs(1.F * level) + 0.5F) / kLevelsPerSigma);
  }
};

/// Adds to `counts` a histogram of the valid samples' LabelInfo bytes.
struct TallyJob {
  static constexpr int kValues = 256;

  std::int64_t samples = 0;
  const MaskBits* masks = nullptr;
  const LabelInfo* label_info = nullptr;
  unsigned long long* counts = nullptr;
};

}  // namespace rfiscope
