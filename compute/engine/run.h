#pragma once

#include <functional>

#include "core/error.h"
#include "core/pipeline.h"
#include "fusion/flow.h"

namespace rfiscope {

/// A sentence about one stage of a pipeline.
struct Notice {
  int stage = 0;
  std::string sentence;

  bool operator==(const Notice&) const = default;
};

Notice notice_on(const Pipeline& pipeline, int stage, std::string_view clause);

class StageError : public Error {
 public:
  explicit StageError(const Notice& notice) : Error("{}", notice.sentence), stage(notice.stage) {}

  int stage;
};

/// Puts a flow through one stage. What comes out may be several flows, or none, yet to be settled.
std::vector<Flow> run_stage(const Pipeline& pipeline, int stage, Flow flow,
                            std::vector<Notice>* warnings = nullptr);

/// Takes finished images, which are yet to be resolved.
using Sink = std::function<void(Flow&)>;

enum class Fusion : bool { off, on };

/// Hands the results to `sink` in order, a batch at a time, so that memory stays bounded.
void run_pipeline(const Pipeline& pipeline, Flow flow, const Sink& sink, Fusion fusion = Fusion::on,
                  std::vector<Notice>* warnings = nullptr);

}  // namespace rfiscope
