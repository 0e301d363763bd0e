// Finds the shapes, counts and warnings of a pipeline's output by a dry run, without any data.

#pragma once

#include "engine/run.h"
#include "observation/observation.h"

namespace rfiscope {

/// The images that enter a stage. If they have several layouts, this describes the first.
struct StageInput {
  Layout layout{{1, 1}};
  AxisMeanings axes;
  bool turned = false;  ///< Whether some images may be transposed.
  Shape canvas;

  bool operator==(const StageInput&) const = default;
};

struct Plan {
  std::vector<Layout> layouts;  ///< The distinct layouts of the output.
  std::int64_t images = 0;      ///< An upper bound if `state.may_drop`.
  PipelineState state;
  std::int64_t written_bytes = 0;        ///< The memory that one image takes on its way through.
  std::vector<StageInput> stage_inputs;  ///< One for each stage, and then the result.
  std::vector<StageWarning> warnings;
};

/// Throws a StageError if the pipeline cannot run on such a waterfall.
Plan plan_waterfall(const Pipeline& pipeline, const Layout& layout, Shape largest,
                    const WaterfallInfo& info = {});

/// What the stages up to the first that cuts patches need of a tile, in the waterfall's samples.
struct PipelineReach : Reach {
  int stages = 0;                       ///< How many stages that is.
  std::optional<int> whole_axis_stage;  ///< The last one that needs a whole axis.

  bool allows_tiles() const { return !rows.whole || !cols.whole; }
};

PipelineReach reach_of(const Pipeline& pipeline, const WaterfallGroup& group, Shape largest);

/// Plans all the groups, and throws an Error unless their images have one layout.
Plan plan_dataset(const Pipeline& pipeline, std::span<const WaterfallGroup> groups, Shape largest,
                  bool painted = false);

/// Returns "3 x 128 x 128", "1024 x 12 complex", or "48 x 240 x 240" for a cube.
std::string describe(const Layout& layout);

}  // namespace rfiscope
