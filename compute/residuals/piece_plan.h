// Divides waterfalls into the pieces that are fitted separately: scans, or parts of large ones.

#pragma once

#include "fusion/pipeline_batch.h"
#include "primitives/pieces.h"

namespace rfiscope::residuals {

/// No piece has more samples, which bounds the fit's memory.
inline constexpr int kMostPieceSamples = 528 * 2112;

struct PlannedPiece {
  Piece piece;
  Shape shape;  ///< As (times, channels).
};

/// Appends the pieces of one image to `pieces`, and the times of their rows to `time_of_slot`. Rows
/// are evenly spaced in time, so a short gap gets rows without data and the fringes stay in step.
void plan_pieces(const PipelineBatch& batch, int image, bool total_power,
                 std::vector<PlannedPiece>& pieces, std::vector<int>& time_of_slot);

}  // namespace rfiscope::residuals
