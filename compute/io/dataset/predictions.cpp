#include "io/dataset/predictions.h"

#include "core/text.h"
#include "io/dataset/restorer.h"

namespace rfiscope {
namespace {

/// The observation's file that a dataset's source is: by its name, wherever it has been moved to.
std::optional<int> file_of(const std::string& source, std::span<const std::string> sources,
                           const Observation& observation) {
  const auto named_alike = [name = base_name(source)](const std::string& other) {
    return base_name(other) == name;
  };
  std::vector<int> candidates;
  for (int file = 0; const Catalogue* catalogue : observation.files()) {
    if (std::error_code missing;
        catalogue->name == source || std::filesystem::equivalent(catalogue->name, source, missing))
      return file;
    if (named_alike(catalogue->name)) candidates.push_back(file);
    ++file;
  }
  if (candidates.empty() ||
      (std::filesystem::exists(source) && std::ranges::count_if(sources, named_alike) > 1))
    return std::nullopt;
  if (candidates.size() > 1 || std::ranges::count_if(sources, named_alike) > 1)
    throw Error("Several files are called {}; give them by the paths that the export had.",
                base_name(source));
  return candidates.front();
}

}  // namespace

Predictions::Predictions(const PredictionFiles& files, const Observation& observation)
    : rows_(open_predictions(files.predictions)) {
  const Dataset dataset(files.dataset);
  const std::string name = dataset.path().string();
  const std::vector<std::string>& sources = dataset.header().sources;
  if (dataset.header().parts.size() > 1 && base_name(files.dataset) != dataset.part().name)
    throw Error("{} has splits; name one, as in {}.", dataset.root().string(), name);
  shape_ = dataset.part().layout.shape;
  Extents shape = rows_->shape();
  if (shape.size() == 4 && (shape[1] == 1 || shape[3] == 1))
    shape.erase(shape.begin() + (shape[1] == 1 ? 1 : 3));
  if (const Extents wanted{dataset.size(), shape_.rows, shape_.cols}; shape != wanted)
    throw Error("{} has the shape {}; expected {}, as the labels of {} have.",
                files.predictions.string(), text_of(rows_->shape()), text_of(wanted), name);
  if (rows_->element() == Element::complex64 || rows_->element() == Element::text)
    throw Error("{} does not hold real numbers.", files.predictions.string());
  origins_ = dataset.origins();
  if (origins_.empty()) throw Error("{} does not say where its images came from.", name);

  std::vector<std::optional<int>> file_of_source;
  file_of_source.reserve(sources.size());
  for (const std::string& source : sources)
    file_of_source.push_back(file_of(source, sources, observation));
  has_all_files_ = std::ranges::all_of(file_of_source, &std::optional<int>::has_value);
  for (std::int64_t image = 0; const Origin& origin : origins_) {
    if (const std::optional<int> file = file_of_source[origin.file])
      images_.emplace(
          Key{*file, origin.ant1, origin.ant2, origin.index, origin.spw, origin.pol_name()}, image);
    ++image;
  }
  if (images_.empty())
    throw Error("{} has no image of {}; it was made from {}.", name, name_of(observation.files()),
                list_of(sources, "and"));
  Restorer({1, 1}).add(rows_->floats(0), shape_, origins_.front().placing, origins_.front().view);
}

std::vector<float> Predictions::of(const Group& group, int pol) const {
  Restorer restorer(group.layout().shape);
  for (int before = 0; const auto& [file, track, times] : group.segments) {
    const auto [first, end] = images_.equal_range({file, group.baseline.ant1, group.baseline.ant2,
                                                   group.index, group.spw, group.pols[pol].name});
    for (const auto& [key, image] : std::ranges::subrange(first, end)) {
      Placing placing = origins_[image].placing;
      // What follows this file here may not be what followed it in the export.
      if (!has_all_files_) {
        placing.begin[1] = std::max(placing.begin[1], times.first);
        placing.end[1] = std::min(placing.end[1], times.end());
      }
      restorer.add(rows_->floats(image), shape_, placing, origins_[image].view,
                   {-group.channels.first, before - times.first});
    }
    before += times.count;
  }
  return std::move(restorer).result();
}

}  // namespace rfiscope
