// A network that lives in a Python process: loading, training, running and saving it.

#pragma once

#include "core/pipeline.h"
#include "dataset/predictions.h"
#include "engine/device.h"
#include "observation/edits.h"

namespace rfiscope {

class PythonProcess;

/// The size of the built-in U-Net, and how long it trains.
struct TrainingEffort {
  enum class Size : std::uint8_t { tiny, small, large };
  static constexpr std::array kSizes{"tiny", "small", "large"};

  Size size = Size::small;
  int steps = 1000;
  /// A step takes as many images as hold about this many samples, so that pipelines with patches
  /// of different sizes see equally much data.
  int samples_per_step = 16 * 128 * 128;
  bool augments = true;  ///< Whether training adds its own augmentation to the pipeline's.

  /// Enough to rank pipelines.
  static constexpr TrainingEffort quick() { return {Size::tiny, 150, 8 * 128 * 128}; }
};

/// What one network learns from. The Python process opens the files for itself.
struct TrainingData {
  const Input& input;
  const Edits& edits;
  const Pipeline& pipeline;
  std::string split;  ///< The name of one of the `shares`.
  std::string shares;
  std::string split_by;
  std::optional<int> split_gap;
};

using LossReport = std::function<void(int step, double loss)>;

/// Copies share the network, and any thread may use them. The process ends with its last network.
class Network {
 public:
  /// Where networks run.
  struct Host {
    /// Starts the process. See PythonProcess for an empty `python`.
    Host(const std::string& python, Device its_device);

    std::shared_ptr<PythonProcess> process;
    Device device;
  };

  /// Some kinds of model file can run code, so the path must be one that the user has named.
  static Network load(const Host& host, const Path& path, const Progress& progress);
  static Network train(const Host& host, const TrainingData& data, const TrainingEffort& effort,
                       std::uint32_t seed, const LossReport& report, const Progress& progress);
  /// Throws an Error unless the ending names a format, and the Python can write that.
  static void require_savable(const Host& host, const Path& path, const Progress& progress);

  /// The file's name, or "the trained network".
  const std::string& name() const { return name_; }
  /// Empty for a network that was trained by this program.
  const Path& file() const { return file_; }
  /// The pipeline for inference. A model need not have one.
  const std::optional<Pipeline>& pipeline() const { return pipeline_; }
  double threshold() const { return threshold_; }
  const char* processor() const { return on_gpu_ ? "GPU" : "CPU"; }

  /// Takes an image's number, its masks, and its predictions, which it may overwrite.
  using PredictionTaker =
      std::function<void(int image, const MaskBits* masks, std::span<float> predictions)>;
  /// Runs on real images in the back end's memory, a few at a time. A network gets NaN at the
  /// invalid samples if it asks for that, and otherwise what the pipeline left there.
  void predict(Backend& backend, const Batch& images, const PredictionTaker& take,
               const Progress& progress) const;
  /// Writes and commits a network that was trained by this program.
  void save(PendingFile& file, double threshold, const Progress& progress) const;

  bool operator==(const Network& other) const {
    return host_.process == other.host_.process && id_ == other.id_;
  }

 private:
  explicit Network(Host host) : host_(std::move(host)) {}

  Host host_;
  int id_ = 0;  ///< The number by which the process knows it.
  std::string name_;
  Path file_;
  std::optional<Pipeline> pipeline_;
  double threshold_ = PredictionFiles::kUsualThreshold;
  bool on_gpu_ = false;
  bool takes_nan_ = false;
};

/// Whether the name ends as those of the models that rfiscope writes do: in .onnx or .pt2.
bool has_model_ending(const Path& path);

}  // namespace rfiscope
