// Turns the planes of a pipeline's input and result into pictures.

#pragma once

#include "engine/plan.h"
#include "preview/picture.h"
#include "residuals/whitening.h"

namespace rfiscope {

/// Replaces complex images by two planes: the amplitude, and the phase in radians.
void make_real(PipelineBatch& batch);

/// Returns a picture without data for each plane of the result.
std::vector<Picture> blank_pictures(const Plan& plan);

Picture input_picture(PipelineBatch batch, Display::Part part);

/// Shows one waterfall's residual in sigma: its modulus, or for total power its signed value.
Picture residual_picture(PipelineBatch batch, residuals::Labelled labelled);

/// Shows the first three planes as RGB, each over its full range if any. Readouts use `chosen`.
Picture composite_of(std::span<const Picture> planes, const PipelineState& state, int chosen);

}  // namespace rfiscope
