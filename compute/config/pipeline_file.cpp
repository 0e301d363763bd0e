#include "config/pipeline_file.h"

#include <algorithm>

#include "config/sam_rfi_config.h"
#include "config/values.h"
#include "config/yaml_reader.h"
#include "core/error.h"
#include "core/resources.h"
#include "core/text.h"
#include "dataset/dataset.h"
#include "stages/patches.h"

namespace rfiscope {
namespace {

void emit_stages(YAML::Emitter& out, const std::vector<Stage>& stages);

void emit_word(YAML::Emitter& out, const Parameter& parameter, const std::string& word) {
  const std::size_t dots = parameter.drawable ? word.find(kRangeDots) : std::string::npos;
  if (dots == std::string::npos) {
    out << word;
    return;
  }
  out << YAML::Flow << YAML::BeginMap << "min" << word.substr(0, dots) << "max"
      << word.substr(dots + kRangeDots.size()) << YAML::EndMap;
}

void emit_value(YAML::Emitter& out, const Parameter& parameter, const Value& value) {
  if (parameter.type == Parameter::Type::steps) {
    emit_stages(out, value.steps);
    return;
  }
  const std::vector<std::string> words = words_of(parameter, value);
  const bool listed = parameter.arity == Parameter::Arity::list || words.size() != 1;
  if (listed) out << YAML::Flow << YAML::BeginSeq;
  for (const std::string& word : words) emit_word(out, parameter, word);
  if (listed) out << YAML::EndSeq;
}

void emit_stages(YAML::Emitter& out, const std::vector<Stage>& stages) {
  out << (stages.empty() ? YAML::Flow : YAML::Block) << YAML::BeginSeq;
  for (const Stage& stage : stages) {
    out << YAML::BeginMap << stage.type->name << YAML::BeginMap;
    out << "name" << stage.name << "enabled" << stage.enabled;
    for (const Parameter& parameter : stage.type->parameters) {
      out << parameter.key;
      emit_value(out, parameter, stage[parameter.key]);
    }
    out << YAML::EndMap << YAML::EndMap;
  }
  out << YAML::EndSeq;
}

bool has_processing(const YAML::Node& root) {
  return root.IsMap() && !root["stages"] && root["processing"];
}

}  // namespace

const std::vector<std::string>& preset_names() {
  static const std::vector<std::string> names{
      "default",     "residual",         "flag", "delay", "cube", "sam-rfi",
      "rfi-toolbox", "rfi-toolbox-real", "raw"};
  return names;
}

Pipeline parse_pipeline(const std::string& yaml, const std::string& source,
                        std::vector<std::string>* warnings) {
  const YamlReader reader(source, true);
  const YAML::Node root = reader.parse(yaml);
  if (!has_processing(root)) return reader.pipeline(root);
  std::vector<std::string> ignored;
  return pipeline_of_processing(reader, root, warnings != nullptr ? *warnings : ignored);
}

Pipeline load_pipeline(const std::string& preset_or_path, std::vector<std::string>* warnings) {
  if (std::ranges::count(preset_names(), preset_or_path) > 0) {
    return parse_pipeline(std::string(resource("presets/" + preset_or_path + ".yaml")),
                          preset_or_path);
  }
  if (preset_or_path.find_first_of("./") == std::string::npos &&
      !std::filesystem::exists(preset_or_path)) {
    throw Error("There is no file or preset '{}'; {}", preset_or_path,
                suggest(preset_or_path, preset_names()));
  }
  if (!Dataset::is_at(preset_or_path))
    return parse_pipeline(read_text(preset_or_path, "pipeline", "YAML"), preset_or_path, warnings);
  const std::string yaml = Dataset::header_at(preset_or_path).pipeline;
  if (yaml.empty())
    throw Error("{} records no pipeline; give the config that it was made with.", preset_or_path);
  Pipeline pipeline = parse_pipeline(yaml, preset_or_path);
  try {
    if (adapting_patches(pipeline))
      fix_patch_shape_by_images(pipeline, Dataset(preset_or_path).part().layout.shape);
  } catch (const Error& problem) {
    if (warnings != nullptr)
      warnings->push_back(fmt::format("The shape of its patches is not known. {}", problem.what()));
  }
  return pipeline;
}

std::string to_yaml(const Pipeline& pipeline) {
  YAML::Emitter out;
  out << YAML::BeginMap << "version" << kPipelineVersion << "seed" << pipeline.seed << "stages";
  emit_stages(out, pipeline.stages);
  out << YAML::EndMap;
  return std::string(out.c_str()) + "\n";
}

bool is_config(const Path& path) {
  try {
    return has_processing(YamlReader("", false).parse(read_text(path, "config", "YAML")));
  } catch (const Error&) {
    return false;
  }
}

std::vector<std::string> save_processing(const Pipeline& pipeline, const Path& path,
                                         IfExists existing) {
  PendingFile file(path, existing);
  const bool has_text = std::filesystem::exists(path) && !std::filesystem::is_empty(path);
  const Processing made =
      with_processing(has_text ? read_text(path, "config", "YAML") : "", path.string(), pipeline);
  file.write(made.yaml);
  file.commit();
  return made.losses;
}

void save_pipeline(const Pipeline& pipeline, const Path& path, IfExists existing) {
  PendingFile file(path, existing);
  file.write(to_yaml(pipeline));
  file.commit();
}

}  // namespace rfiscope
