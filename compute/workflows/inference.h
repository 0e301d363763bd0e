// Runs a network on a pipeline's images, and lays its predictions back on their waterfalls.

#pragma once

#include <map>

#include "dataset/prediction_stitcher.h"
#include "engine/plan.h"
#include "network/network.h"

namespace rfiscope {

/// What a network's predictions are judged against.
enum class Truth : std::uint8_t {
  none,
  known_rfi,        ///< The files' labels and injected RFI, as for a flagger.
  training_labels,  ///< All that training sees, with the flaggers' and the painted labels.
};

/// A network, and how its predictions become labels.
struct NetworkUse {
  Network network;
  double threshold = network.threshold();
  /// Unless the user chose the threshold, the predictions must be probabilities.
  bool threshold_chosen = false;

  static NetworkUse with_threshold(const Network& network, std::optional<double> chosen) {
    return {network, chosen.value_or(network.threshold()), chosen.has_value()};
  }
  bool operator==(const NetworkUse&) const = default;
};

/// Switches off the stages that neither the network's input nor the truth needs.
Pipeline for_network(Pipeline pipeline, Truth truth);

/// Whether the pipeline makes the images that the network was trained on, as far as that is known.
bool suits(const Pipeline& pipeline, const Network& network);

/// Throws an Error unless a network can take such images, and they can be laid back.
void require_network_input(const Layout& layout, const PipelineState& state);

/// Like `labelling_stages`, but looks only at the stages before the first that moves samples.
int labelling_stages_in_place(const Pipeline& pipeline, const WaterfallGroup& group, Shape largest);

/// Collects the predictions for one batch of waterfalls, or of tiles.
class Inference {
 public:
  Inference(const NetworkUse& use, Truth truth, Tile place)
      : use_(use), truth_(truth), place_(std::move(place)) {}

  /// Takes the waterfalls as they are after `labelling_stages_in_place`, in order.
  void add_labelled(PipelineBatch waterfalls);
  /// Runs the network on the images. Set `labels_moved` if a flagger ran after a stage that moves
  /// samples; the truth must then be stitched together from the images' labels.
  void add_images(PipelineBatch& images, bool labels_moved, const Progress& progress);

  /// Returns the predictions, with overlaps averaged, and fills the waterfall's `label_info` with
  /// the truth to score them against. `waterfall` is an index into the starting batch.
  std::vector<float> finish(int waterfall, LabelInfo* label_info);

 private:
  struct Canvas {
    std::optional<PredictionStitcher> predictions;
    std::optional<PredictionStitcher> moved_labels;
    std::vector<MaskBits> masks;
    std::vector<LabelInfo> label_info;
  };

  void require_usable(float prediction) const;
  void stitch(std::optional<PredictionStitcher>& stitcher, std::span<const float> values,
              const PipelineBatch& images, const ImageTrace& trace) const;

  const NetworkUse& use_;
  Truth truth_;
  Tile place_;
  std::map<int, Canvas> canvases_;
};

}  // namespace rfiscope
