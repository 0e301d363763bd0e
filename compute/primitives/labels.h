#pragma once

// The jobs that change labels and keep the notes on them.

#include "core/notes.h"
#include "primitives/flagging.h"

namespace rfiscope {

/// Takes in what a flagger has found. Invalid samples are never found.
struct RelabelJob {
  Grid grid;
  const Mark* marks = nullptr;
  const Note* notes = nullptr;  ///< Null, like `new_notes`, if there are none.
  const Mark* labels = nullptr;
  const Mark* found = nullptr;  ///< The same, unless the flagger works on earlier labels.
  bool replace = false;
  Mark* new_marks = nullptr;
  Note* new_notes = nullptr;

  RFISCOPE_SHARED void operator()(int image, Point p) const {
    const std::int64_t at = grid.at(image, p);
    const bool valid = marks[at] < kInvalid;
    Mark mark = (replace ? marks[at] & kInvalid : marks[at]) | (valid ? labels[at] & kLabelled : 0);
    if (notes != nullptr) {
      const Note note = replace ? notes[at] & ~kFound : notes[at];
      new_notes[at] = note | (valid && (found[at] & kLabelled) != 0 ? kFound : 0);
      if ((note & kPainted) != 0)
        mark = (mark & kInvalid) | ((note & kPaintedOn) != 0 ? kLabelled : 0);
    }
    new_marks[at] = mark;
  }
};

/// Marks whose labels are one bit of the notes, for some of their columns.
struct NotedJob {
  Grid grid;
  Grid whole;
  const Mark* marks = nullptr;
  const Note* notes = nullptr;
  Note bit = kFound;
  Mark* target = nullptr;

  RFISCOPE_SHARED void operator()(int image, Point p) const {
    const std::int64_t at = whole.at(image, p);
    target[grid.at(image, p)] = (marks[at] & kInvalid) | ((notes[at] & bit) != 0 ? kLabelled : 0);
  }
};

/// Notes as found what a network has predicted, from a threshold on.
struct PredictedJob {
  Grid grid;
  const float* predictions = nullptr;
  double threshold = 0;
  const Note* notes = nullptr;
  Note* new_notes = nullptr;

  RFISCOPE_SHARED void operator()(int image, Point p) const {
    const std::int64_t at = grid.at(image, p);
    new_notes[at] = notes[at] | (predictions[at] >= threshold ? kFound : 0);
  }
};

/// Gives each image of a group the labels of all, in place.
struct ShareLabelsJob {
  Grid grid;  ///< Its images count groups.
  int members = 1;
  Mark* labels = nullptr;

  RFISCOPE_SHARED void operator()(int group, Point p) const {
    Mark any = 0;
    for (int i = 0; i < members; ++i) any |= labels[grid.at(group * members + i, p)];
    for (int i = 0; i < members; ++i) labels[grid.at(group * members + i, p)] = any;
  }
};

/// The scale-invariant rank operator (Offringa et al. 2012), in place: labels a sample if it lies
/// in an interval whose unlabelled share is at most eta. Invalid samples count neither way.
struct GrowJob {
  static constexpr int kWhole = 1000;

  Lines lines;
  int eta = 0;  ///< In thousandths, so that ties are exact.
  Mark* marks = nullptr;
  int* scratch = nullptr;  ///< As many as there are samples.

  /// For neighbouring lines, which are then a vector's lanes.
  template <int kMostLines>
  RFISCOPE_SHARED void grow(std::int64_t start, int count) const {
    constexpr int kMostScore = 2'000'000'000;
    const auto extended = [this](int best, Mark mark) {
      const int score = mark >= kInvalid ? 0 : eta - (mark == kLabelled ? 0 : kWhole);
      return (best < 0 ? 0 : best < kMostScore ? best : kMostScore) + score;
    };
    std::array<int, kMostLines> best{};
    for (int i = 0; i < lines.length(); ++i) {
      const std::int64_t at = start + std::int64_t{i} * lines.step();
      for (int k = 0; k < count; ++k) scratch[at + k] = best[k] = extended(best[k], marks[at + k]);
    }
    best = {};
    for (int i = lines.length() - 1; i >= 0; --i) {
      const std::int64_t at = start + std::int64_t{i} * lines.step();
      for (int k = 0; k < count; ++k) {
        const Mark mark = marks[at + k];
        const bool reached = scratch[at + k] >= (best[k] > 0 ? -best[k] : 0);
        best[k] = extended(best[k], mark);
        marks[at + k] = mark == 0 && reached ? kLabelled : mark;
      }
    }
  }
};

/// Simulated RFI at one sample.
struct Splash {
  std::int64_t at;
  std::array<float, 2> value;
  Note strength;
};

/// Adds RFI to valid samples and labels them, in place. No two splashes share a sample.
struct InjectJob {
  Grid grid;  ///< Of one row of splashes.
  const Splash* splashes = nullptr;
  Planes target;
  Note* notes = nullptr;

  RFISCOPE_SHARED void operator()(int /*image*/, Point p) const {
    const Splash& splash = splashes[p.col];
    if (target.marks[splash.at] >= kInvalid) return;
    float* sample = target.values + splash.at * target.parts();
    for (int i = 0; i < target.parts(); ++i)
      sample[i] = lanes::saturate(sample[i] + splash.value[i]);
    target.marks[splash.at] = kLabelled;
    if (notes == nullptr) return;
    const Note before = notes[splash.at] & kStrengthBits;
    notes[splash.at] =
        (notes[splash.at] & kFound) | kTrue | (before > splash.strength ? before : splash.strength);
  }
};

/// Gives true labels of unknown strength that of their level, in some columns of the notes.
struct StrengthJob {
  Grid grid;
  const Level* levels = nullptr;
  Grid whole;
  Note* notes = nullptr;

  RFISCOPE_SHARED void operator()(int image, Point p) const {
    Note& note = notes[whole.at(image, p)];
    const Level level = levels[grid.at(image, p)];
    if ((note & (kTrue | kStrengthBits)) != kTrue || level == kNoLevel) return;
    note |= strength_note((lanes::abs(1.F * level) + 0.5F) / kLevelsPerSigma);
  }
};

/// Parts marks into labels, in place, and planes that are 1 where a sample is valid.
struct PartMarksJob {
  /// As many marks as a GPU's thread moves at once.
  struct alignas(16) Run {
    std::array<std::uint32_t, 4> words;
  };

  Grid grid;  ///< Of one row of runs, the last of which may be short. The arrays are aligned as
              ///< runs.
  std::int64_t samples = 0;
  Mark* marks = nullptr;
  std::uint8_t* valid = nullptr;

  RFISCOPE_SHARED void operator()(int /*image*/, Point p) const {
    constexpr std::uint32_t kOnes = 0x01010101;
    const std::int64_t first = std::int64_t{p.col} * sizeof(Run);
    if (samples - first < static_cast<std::int64_t>(sizeof(Run))) {
      for (std::int64_t at = first; at < samples; ++at) {
        valid[at] = marks[at] < kInvalid ? 1 : 0;
        marks[at] &= kLabelled;
      }
      return;
    }
    Run labels = reinterpret_cast<const Run*>(marks)[p.col];
    Run good{};
    std::uint32_t any = 0;
    for (int i = 0; i < 4; ++i) {
      any |= labels.words[i];
      good.words[i] = ~labels.words[i] >> 1U & kOnes;
      labels.words[i] &= kOnes;
    }
    reinterpret_cast<Run*>(valid)[p.col] = good;
    if ((any & ~kOnes) != 0) reinterpret_cast<Run*>(marks)[p.col] = labels;
  }
};

/// Adds the valid samples to a count for each value of a note.
struct TallyJob {
  static constexpr int kValues = 256;

  std::int64_t samples = 0;
  const Mark* marks = nullptr;
  const Note* notes = nullptr;
  unsigned long long* counts = nullptr;
};

}  // namespace rfiscope
