#pragma once

#include <span>

#include "core/image.h"

namespace rfiscope {

/// Exchanges the rows and columns of one-plane images.
void transpose_each(std::span<Image> images);

}  // namespace rfiscope
