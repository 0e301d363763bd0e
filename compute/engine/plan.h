#pragma once

#include "engine/run.h"
#include "io/observation.h"

namespace rfiscope {

/// What a pipeline will make, settled before any data move.
struct Plan {
  std::vector<Layout> layouts;  ///< The distinct ones among its images.
  std::int64_t images = 0;      ///< At most, if the history says that some may be dropped.
  History history;
  std::vector<Shape> stage_inputs;  ///< What each stage is given; the first shape, if several.
  std::vector<Notice> warnings;
};

/// For one waterfall. Throws a StageError where the pipeline cannot work.
Plan plan_waterfall(const Pipeline& pipeline, const Layout& layout, Shape largest);

/// For all of an observation's waterfalls, which must come out alike to share a dataset.
Plan plan_dataset(const Pipeline& pipeline, std::span<const Group> groups, Shape largest);

/// Of the images with their labels and valid planes.
double dataset_bytes(const Plan& plan);

/// "3 x 128 x 128", or "1024 x 12 complex".
std::string describe(const Layout& layout);

}  // namespace rfiscope
