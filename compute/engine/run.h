// Runs a batch through one stage, or through a whole pipeline.

#pragma once

#include <functional>

#include "core/error.h"
#include "core/pipeline.h"
#include "core/stage_type.h"
#include "fusion/pipeline_batch.h"

namespace rfiscope {

struct StageWarning {
  int stage = 0;
  std::string sentence;

  bool operator==(const StageWarning&) const = default;
};

StageWarning stage_warning(const Pipeline& pipeline, int stage, std::string_view clause);

class StageError : public Error {
 public:
  explicit StageError(const StageWarning& warning)
      : Error("{}", warning.sentence), stage(warning.stage) {}

  int stage;
};

/// Returns any number of batches, on each of which the caller must call `run_deferred`.
std::vector<PipelineBatch> run_stage(const Pipeline& pipeline, int stage, PipelineBatch batch,
                                     std::vector<StageWarning>* warnings = nullptr);

/// Whether a stage still needs `run_first_passes` before it can run on data.
bool awaits_first_pass(const Stage& stage);

enum class Fusion : bool { off, on };

/// Hands the results to `visitor` in order, a batch at a time, so that memory stays bounded.
void run_pipeline(const Pipeline& pipeline, PipelineBatch batch, const BatchVisitor& visitor,
                  Fusion fusion = Fusion::on, std::vector<StageWarning>* warnings = nullptr);
/// The same for only some of its stages. The batch must have been through those before them.
void run_stages(const Pipeline& pipeline, Span stages, PipelineBatch batch,
                const BatchVisitor& visitor, Fusion fusion = Fusion::on,
                std::vector<StageWarning>* warnings = nullptr);

}  // namespace rfiscope
