// The Network page: a network's probabilities for the waterfall, and where they miss its labels.

#pragma once

#include "preview/preview_runner.h"

namespace rfiscope {

class NetworkPage {
 public:
  /// Adds nothing if the subject has no network.
  void add_to(Frame& frame, PreviewRunner& runner, const Progress& progress);

 private:
  /// All that decides the predictions. A new threshold does not run the network again.
  struct Key {
    std::shared_ptr<const Waterfall> waterfall;
    std::shared_ptr<const Edits> edits;
    Pipeline pipeline;
    std::optional<Network> network;
    bool threshold_chosen = false;
    Display::Part part = Display::Part::amplitude;

    bool operator==(const Key&) const = default;
  };

  void predict(const Frame& frame, const PreviewRunner& runner, std::vector<PipelineBatch> batches,
               const Progress& progress);

  Key key_;
  Picture input_;
  Picture probability_;
  Buffer<LabelInfo> truth_;
};

}  // namespace rfiscope
