#pragma once

#include <span>

#include "core/declaration.h"
#include "core/error.h"
#include "fusion/flow.h"

namespace rfiscope {

/// Every kind of stage, in the order in which a pipeline usually has them.
std::span<const Declaration* const> all_stages();

namespace stages {

using Type = Parameter::Type;
using Arity = Parameter::Arity;
using Slider = Parameter::Slider;

const Declaration& amplitude();
const Declaration& augment();
const Declaration& channels();
const Declaration& deform();
const Declaration& flag_mad();
const Declaration& keep();
const Declaration& normalize();
const Declaration& patches();
const Declaration& standardize();
const Declaration& stretch();

/// Refuses images that are no longer visibilities or their amplitudes.
void require_amplitudes(const Flow& flow);

/// Refuses a size that no memory would hold.
Shape checked_shape(double rows, double cols);

}  // namespace stages
}  // namespace rfiscope
