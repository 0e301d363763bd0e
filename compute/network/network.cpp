#include "network/network.h"

#include <nlohmann/json.hpp>

#include "config/pipeline_file.h"
#include "core/text.h"
#include "flags/edits_file.h"
#include "network/python_process.h"
#include "stages/roles.h"

namespace rfiscope {
namespace {

using Message = PythonProcess::Message;
using Turn = PythonProcess::Turn;

/// The samples in one request. A network's activations take some hundred bytes for each.
constexpr std::int64_t kSamplesOnCpu = 1 << 18;
constexpr std::int64_t kSamplesOnGpu = 1 << 20;

std::vector<unsigned char> bytes_of_path(const Path& path) {
  const std::string name = std::filesystem::absolute(path);
  return {name.begin(), name.end()};
}

Message bytes_of_paths(const std::vector<Path>& paths) {
  Message list = Message::array();
  for (const Path& path : paths) list.push_back(bytes_of_path(path));
  return list;
}

const char* word_for(Device device) {
  return kDevices.at(static_cast<int>(device));
}

bool names_onnx(const Path& path) {
  return lower_case(path.extension().string()) == ".onnx";
}

void put_nan_at_invalid(const Layout& layout, const MaskBits* masks, std::span<float> images) {
  const std::int64_t each = layout.samples();
  for (std::int64_t plane = 0; plane * each < std::ssize(images); ++plane) {
    const MaskBits* own = masks + plane / layout.planes * each;
    float* values = images.data() + plane * each;
    for (std::int64_t at = 0; at < each; ++at) values[at] = own[at] >= kInvalid ? NAN : values[at];
  }
}

/// Returns the keywords of rfiscope.torch.Patches, other than files.
Message patches_options(const TrainingData& data) {
  const Input& input = data.input;
  Message options{{"split", data.split},
                  {"splits", data.shares},
                  {"split_by", data.split_by},
                  {"separate", input.separate},
                  {"memory", fmt::format("{}MB", input.memory / kMegabyte)}};
  const auto add_given = [&](std::string name, const std::string& value) {
    std::ranges::replace(name, '-', '_');
    if (!value.empty()) options[name] = value;
  };
  add_given("column", input.format.column);
  add_given("dataset", input.format.dataset);
  add_given("label_dataset", input.format.label_dataset);
  add_given("axes", input.format.axes);
  for (const SelectionOption& option : kSelectionOptions)
    add_given(std::string(option.name).substr(2), input.selection.*option.text);
  if (input.format.is_signed) options["signed"] = *input.format.is_signed;
  if (input.selection.correlations != Selection().correlations)
    options["autos"] = input.selection.correlations == Selection::Correlations::autos;
  if (data.split_gap) options["split_gap"] = *data.split_gap;
  return options;
}

}  // namespace

bool has_model_ending(const Path& path) {
  return names_onnx(path) || lower_case(path.extension().string()) == ".pt2";
}

Network::Host::Host(const std::string& python, Device its_device)
    : process(std::make_shared<PythonProcess>(python)), device(its_device) {}

Network Network::load(const Host& host, const Path& path, const Progress& progress) {
  require_readable(path);
  Network network(host);
  network.file_ = path;
  network.name_ = base_name(path);
  const Message reply = Turn(*host.process, progress)
                            .ask({{"do", "load"},
                                  {"path", bytes_of_path(path)},
                                  {"name", network.name_},
                                  {"device", word_for(host.device)}});
  network.id_ = reply["id"];
  network.on_gpu_ = reply["device"] == "cuda";
  network.threshold_ = reply.value("threshold", network.threshold_);
  network.takes_nan_ = reply.value("invalid_as_nan", false);
  if (reply.contains("pipeline"))
    network.pipeline_ = parse_pipeline(reply["pipeline"], "The pipeline in " + network.name_);
  return network;
}

Network Network::train(const Host& host, const TrainingData& data, const TrainingEffort& effort,
                       std::uint32_t seed, const LossReport& report, const Progress& progress) {
  double done = 0;
  const auto take_news = [&](const Message& news) {
    done = news["step"].get<double>() / effort.steps;
    progress(done);
    report(news["step"], news["loss"]);
  };
  const Message reply =
      Turn(*host.process, [&](double /*share*/) { progress(done); })
          .ask({{"do", "train"},
                {"files", bytes_of_paths(data.input.files)},
                {"labels", bytes_of_paths(data.input.labels)},
                {"edits", to_yaml(data.edits)},
                {"options", patches_options(data)},
                {"pipeline", to_yaml(data.pipeline)},
                {"size", TrainingEffort::kSizes.at(static_cast<int>(effort.size))},
                {"steps", effort.steps},
                {"samples_per_step", effort.samples_per_step},
                {"seed", seed},
                {"augments", effort.augments},
                {"device", word_for(host.device)}},
               take_news);
  Network network(host);
  network.name_ = "the trained network";
  network.id_ = reply["id"];
  network.on_gpu_ = reply["device"] == "cuda";
  network.threshold_ = reply["threshold"];
  network.takes_nan_ = true;
  network.pipeline_ = for_inference(data.pipeline);
  return network;
}

void Network::require_savable(const Host& host, const Path& path, const Progress& progress) {
  if (!has_model_ending(path))
    throw UsageError("The name {} must end in .onnx, or in .pt2 for a PyTorch exported program.",
                     path.string());
  if (names_onnx(path)) Turn(*host.process, progress).ask({{"do", "require_onnx_export"}});
}

void Network::predict(Backend& backend, const Batch& images, const PredictionTaker& take,
                      const Progress& progress) const {
  const Layout& layout = images.layout;
  const auto most = static_cast<int>(
      std::max<std::int64_t>(1, (on_gpu_ ? kSamplesOnGpu : kSamplesOnCpu) / layout.samples()));
  for (int first = 0; first < images.count; first += most) {
    progress(0);
    const Batch some = images.slice(first, std::min(most, images.count - first));
    const std::int64_t floats = some.count * layout.floats();
    Turn turn(*host_.process, progress);
    const std::span<float> shared = turn.shared(floats + some.count * layout.samples());
    backend.copy_out(shared.data(), some.values.get(), floats * sizeof(float));
    const Buffer<MaskBits> masks = backend.on_host(some.masks, some.count * layout.samples());
    if (takes_nan_) put_nan_at_invalid(layout, masks.get(), shared.first(floats));
    turn.ask({{"do", "predict"},
              {"model", id_},
              {"shape", {some.count, layout.planes, layout.shape.rows, layout.shape.cols}}});
    for (int i = 0; i < some.count; ++i) {
      take(first + i, masks.get() + i * layout.samples(),
           shared.subspan(floats + i * layout.samples(), layout.samples()));
    }
  }
}

void Network::save(PendingFile& file, double threshold, const Progress& progress) const {
  require_savable(host_, file.target(), progress);
  Turn(*host_.process, progress)
      .ask({{"do", "save"},
            {"model", id_},
            {"path", bytes_of_path(file.temporary())},
            {"as_onnx", names_onnx(file.target())},
            {"metadata",
             {{"pipeline", to_yaml(pipeline_.value())},
              {"threshold", threshold},
              {"invalid_as_nan", takes_nan_}}}});
  file.commit();
}

}  // namespace rfiscope
