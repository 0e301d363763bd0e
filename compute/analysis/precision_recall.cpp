#include "analysis/precision_recall.h"

namespace rfiscope {

Score PrecisionRecall::at(int step) const {
  Score score;
  for (int level = 0; level < kSteps; ++level) {
    (level >= step ? score.false_flags : score.clean) += counts_[0].at(level);
    (level >= step ? score.hits : score.misses) += counts_[1].at(level);
  }
  return score;
}

double PrecisionRecall::average_precision() const {
  double sum = 0;
  for (int step = 0; step < kSteps; ++step) {
    if (const std::int64_t added = counts_[1].at(step); added > 0)
      sum += at(step).precision() * static_cast<double>(added);
  }
  return sum / static_cast<double>(at(0).hits);
}

}  // namespace rfiscope
