// How like noise the residual is where nothing is labelled, which judges flags without a truth.

#pragma once

#include "residuals/whitening.h"

namespace rfiscope {

/// Each figure counts what exceeds a limit that noise exceeds once in 1000, and divides by that
/// share. So it is 1 for noise, more where RFI is left, and less where noise has been labelled.
class NoiseLikeness {
 public:
  /// Takes waterfalls as they enter a pipeline, and as its flaggers leave them.
  void add(PipelineBatch start, PipelineBatch flagged);

  /// Of single samples. NaN if there are none.
  double tail() const { return samples_.ratio(); }
  /// Of the means of 16 neighbours along time or frequency, which show fainter RFI.
  double run_tail() const { return runs_.ratio(); }
  /// Returns a clause such as "what is unflagged has 1.1 times the outliers of noise".
  std::string in_words() const;

 private:
  struct Counts {
    std::int64_t tested = 0;
    std::int64_t high = 0;

    double ratio() const { return 1000 * static_cast<double>(high) / static_cast<double>(tested); }
  };

  Counts samples_;
  Counts runs_;
};

}  // namespace rfiscope
