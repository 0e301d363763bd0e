#include "dataset/header.h"

#include <nlohmann/json.hpp>

#include <cmath>

#include "core/error.h"
#include "core/resources.h"

namespace rfiscope {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DatasetHeader::Outline, channels, times, first_hz, first_jd)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DatasetHeader::Run, file, first, count)

namespace {

using Json = nlohmann::json;

Json json_of(const DatasetHeader& header) {
  const Storage& storage = header.storage;
  Json json{{"format_version", kDatasetVersion},
            {"rfiscope_version", program_version()},
            {"pipeline", header.pipeline},
            {"sources", header.sources},
            {"options", header.options},
            {"outlines", header.outlines},
            {"timelines", header.timelines},
            {"job", header.job},
            {"stamp", header.stamp},
            {"channels", header.channels},
            {"axis_names", header.axis_names},
            {"axis_units", header.axis_units},
            {"storage", Storage::kFormats.at(static_cast<int>(storage.format))},
            {"gzip", storage.gzip},
            {"float16", storage.half},
            {"shuffled", header.shuffled},
            {"processing", header.processing}};
  if (storage.format == Storage::Format::torch)
    json["samples_per_batch"] = storage.samples_per_batch;
  if (header.shard) json["shard"] = {header.shard->index, header.shard->count};
  for (const DatasetHeader::Part& part : header.parts)
    json["splits"].push_back({{"name", part.name},
                              {"num_samples", part.images},
                              {"max_patches", part.most ? Json(*part.most) : Json()}});
  return json;
}

std::string text_of(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

void read_parts(const Json& json, DatasetHeader& header) {
  for (const Json& entry : json.value("splits", Json::array())) {
    DatasetHeader::Part& part = header.parts.emplace_back();
    part.name = entry.at("name");
    part.images = entry.at("num_samples");
    if (!entry.at("max_patches").is_null()) part.most = entry.at("max_patches");
    if (part.name.find_first_of("./") != std::string::npos)
      throw Error("a split is named '{}'", part.name);
  }
}

}  // namespace

void Statistics::merge(const Statistics& other) {
  labelled += other.labelled;
  valid += other.valid;
  beyond_half = beyond_half || other.beyond_half;
  for (std::size_t plane = 0; plane < totals.size(); ++plane) {
    totals[plane] += other.totals[plane];
    squares[plane] += other.squares[plane];
  }
}

Element DatasetHeader::element_of(const Part& part, int array) const {
  if (array != kImages) return Element::uint8;
  if (part.layout.complex) return Element::complex64;
  return storage.half ? Element::float16 : Element::float32;
}

Extents DatasetHeader::shape_of(const Part& part, int array) const {
  const Triple extents = part.layout.extents();
  Extents shape{part.images};
  for (int axis = part.layout.first_axis(); axis < 3; ++axis) shape.push_back(extents[axis]);
  if (array == kImages && !channels.empty())
    shape.insert(storage.format == Storage::Format::torch ? shape.end() : shape.begin() + 1,
                 part.layout.planes);
  return shape;
}

std::int64_t DatasetHeader::bytes_per_image(const Part& part, int array) const {
  return part.layout.samples() * (array == kImages ? part.layout.planes : 1) *
         bytes_of(element_of(part, array));
}

double DatasetHeader::bytes() const {
  double all = 0;
  for (const Part& part : parts)
    all += static_cast<double>(part.images) *
           static_cast<double>(bytes_per_image(part, kImages) + 2 * part.layout.samples() +
                               sizeof(Origin));
  return all;
}

std::map<std::string, std::vector<double>> DatasetHeader::summary_statistics(
    const Part& part, const Statistics& statistics) {
  const double samples = std::max(1.0, static_cast<double>(part.images * part.layout.samples()));
  const double valid = std::max(1.0, static_cast<double>(statistics.valid));
  std::map<std::string, std::vector<double>> figures{
      {"label_share", {static_cast<double>(statistics.labelled) / valid}},
      {"valid_share", {static_cast<double>(statistics.valid) / samples}}};
  for (int plane = 0; plane < part.layout.planes; ++plane) {
    const double mean = statistics.totals.at(plane) / valid;
    figures["channel_mean"].push_back(mean);
    figures["channel_std"].push_back(
        std::sqrt(std::max(0.0, statistics.squares.at(plane) / valid - mean * mean)));
  }
  return figures;
}

std::string DatasetHeader::json() const {
  return text_of(json_of(*this));
}

std::string DatasetHeader::json(const Part& part, const Statistics& statistics) const {
  constexpr std::array kTypeNames{"uint8", "", "", "float16", "float32", "", "complex64"};
  const auto one = [&](int array) {
    Extents shape = shape_of(part, array);
    shape.erase(shape.begin());
    return shape;
  };
  Json json = json_of(*this);
  json.update({{"split", part.name},
               {"num_samples", part.images},
               {"image_shape", one(kImages)},
               {"mask_shape", one(kLabels)},
               {"dtype", kTypeNames.at(static_cast<int>(element_of(part, kImages)))}});
  for (const auto& [name, numbers] : summary_statistics(part, statistics))
    json[name] = name.starts_with("channel") ? Json(numbers) : Json(numbers.front());
  if (storage.format == Storage::Format::torch) {
    json["format"] = part.layout.complex ? "raw" : "preprocessed";
    json["num_batches"] = divide_up<std::int64_t>(part.images, storage.samples_per_batch);
    for (const auto& [key, value] : processing) json[key] = Json::parse(value);
  }
  return text_of(json);
}

DatasetHeader DatasetHeader::parse(const std::string& text, const std::string& source) {
  DatasetHeader header;
  int version = 0;
  try {
    const Json json = Json::parse(text);
    const auto read = [&]<class T>(const char* key, T& target) {
      target = json.value(key, target);
    };
    read("format_version", version);
    if (version <= kDatasetVersion) {
      read("pipeline", header.pipeline);
      read("sources", header.sources);
      read("options", header.options);
      read("outlines", header.outlines);
      read("timelines", header.timelines);
      read("job", header.job);
      read("stamp", header.stamp);
      read("channels", header.channels);
      read("axis_names", header.axis_names);
      read("axis_units", header.axis_units);
      read("gzip", header.storage.gzip);
      read("float16", header.storage.half);
      read("samples_per_batch", header.storage.samples_per_batch);
      read("shuffled", header.shuffled);
      read("processing", header.processing);
      // SAM-RFI's own metadata have no "storage" key.
      const auto* format = std::ranges::find(Storage::kFormats, json.value("storage", "torch"));
      if (format == Storage::kFormats.end() || header.storage.samples_per_batch < 1)
        throw Error("its storage is unknown");
      header.storage.format = static_cast<Storage::Format>(format - Storage::kFormats.begin());
      if (json.contains("shard")) header.shard = {json["shard"].at(0), json["shard"].at(1)};
      read_parts(json, header);
    }
  } catch (const std::exception& problem) {
    throw Error("Cannot read {}: its description is damaged ({}).", source, problem.what());
  }
  if (version > kDatasetVersion)
    throw Error("{} is a dataset of version {}, which needs a newer rfiscope.", source, version);
  return header;
}

}  // namespace rfiscope
