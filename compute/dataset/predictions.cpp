#include "dataset/predictions.h"

#include "core/text.h"
#include "dataset/directory_rows.h"
#include "dataset/hdf5_dataset.h"
#include "dataset/prediction_stitcher.h"
#include "dataset/sources.h"
#include "dataset/torch_file.h"
#include "storage/raw_file.h"

namespace rfiscope {
namespace {

using hdf5::Node;

std::unique_ptr<Rows> open_predictions(const Path& path) {
  const std::vector<std::string> names{"predictions", "labels"};
  const auto [root, within] = Dataset::parts_of(path);
  if (Dataset::is_at(path) &&
      (is_directory(root) || !Node::open_file(root).open("/" + within).is_dataset()))
    return Dataset(path).take_labels();
  require_readable(root);
  if (Node::is_hdf5(root)) {
    const Node file = Node::open_file(root);
    const std::vector<std::string> arrays = file.datasets();
    if (within.empty() && arrays.size() != 1 && !file.has(names.front()))
      throw Error("{} has {}; name one, as in {}/predictions.", root.string(),
                  count_of(std::ssize(arrays), "array"), root.string());
    return open_hdf5_rows(file.open(!within.empty()      ? within
                                    : arrays.size() == 1 ? arrays.front()
                                                         : names.front()));
  }
  if (RawFile(root).read(0, 2) == "\x93N") return open_npy_rows(root);
  if (RawFile(root).read(0, 2) != "PK")
    throw Error("{} is not a .npy, .pt or HDF5 file.", root.string());
  std::unique_ptr<Rows> tensor = open_tensor(root, names);
  if (!tensor)
    throw Error("{} is neither a tensor nor a dictionary with 'predictions'.", root.string());
  return tensor;
}

void require_common_polarisation(const std::string& dataset, std::span<const Origin> origins,
                                 const Observation& observation) {
  std::set<std::string> exported;
  for (const Origin& origin : origins) exported.emplace(origin.pol_name());
  for (const WaterfallGroup& group : observation.groups()) {
    for (const WaterfallGroup::Pol& pol : group.pols) {
      if (exported.contains(pol.name)) return;
    }
  }
  throw Error(
      "{} has images of {} only, which the selection lacks; give --stokes and --pol as for the "
      "export.",
      dataset, list_of(std::vector(exported.begin(), exported.end()), "and"));
}

}  // namespace

Predictions::Predictions(const PredictionFiles& files, const Observation& observation)
    : dataset_(files.dataset),
      dataset_has_truth_(observation.input().labels.empty()),
      rows_(open_predictions(files.predictions)) {
  const Dataset& dataset = dataset_;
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
  const auto untimed = [](const Origin& origin) { return origin.timeline < 0; };
  if (origins_.empty() || std::ranges::any_of(origins_, untimed))
    throw Error("{} does not say where its images came from.", name);
  PredictionStitcher({1, 1}).add(rows_->floats(0), shape_, origins_.front().placing,
                                 origins_.front().view);

  std::map<int, int> file_of_source;
  for (int source = 0; source < std::ssize(sources); ++source) {
    if (const std::optional<int> file = file_of(dataset.header(), source, observation))
      file_of_source[source] = *file;
  }
  std::set<int> timelines_here;
  for (int timeline = 0; const DatasetHeader::Timeline& runs : dataset.header().timelines) {
    for (std::int64_t column = 0; const auto [source, first, count] : runs) {
      if (first < 0 || count < 0 || column + first + count > kMostSamples)
        throw Error("The timelines of {} are damaged.", name);
      if (file_of_source.contains(source)) {
        pieces_[file_of_source[source]].push_back(
            {timeline, static_cast<int>(column), {first, count}});
        timelines_here.insert(timeline);
      }
      column += count;
    }
    ++timeline;
  }
  for (std::int64_t image = 0; const Origin& origin : origins_) {
    if (timelines_here.contains(origin.timeline))
      images_.emplace(Key{origin.timeline, origin.ant1, origin.ant2, origin.index, origin.spw,
                          origin.pol_name()},
                      image);
    ++image;
  }
  if (images_.empty())
    throw Error("{} has no image of {}; it was made from {}.", name, name_of(observation.files()),
                list_of(sources, "and"));
  require_common_polarisation(name, origins_, observation);
  require_usable_values(files);
}

/// Checks valid samples only: invalid ones are left out of a network's loss, so may be anything.
void Predictions::require_usable_values(const PredictionFiles& files) const {
  float least = 0;
  float greatest = 0;
  for (const auto& [key, image] : images_) {
    const std::vector<MaskBits> masks = dataset_.masks(image);
    for (std::size_t at = 0; const float value : rows_->floats(image)) {
      if (masks[at++] >= kInvalid) continue;
      if (std::isnan(value))
        throw Error(
            "{} has NaN in image {}, where the data are valid; a prediction must be a number.",
            files.predictions.string(), image);
      least = std::min(least, value);
      greatest = std::max(greatest, value);
    }
  }
  if (!files.threshold_chosen && !(is_probability(least) && is_probability(greatest))) {
    throw Error(
        "{} has values from {:.3g} to {:.3g}, which are not probabilities; apply a sigmoid, or "
        "give --threshold, which for logits is 0.",
        files.predictions.string(), least, greatest);
  }
}

void PredictedWaterfall::record_truth(LabelInfo* label_info) const {
  for (std::size_t at = 0; at < values.size(); ++at) {
    const bool covered = !std::isnan(values[at]);
    const bool is_true = covered && (truth.empty() ? (label_info[at] & kTrue) != 0 : truth[at]);
    label_info[at] = is_true ? label_info[at] | kTrue : label_info[at] & ~(kTrue | kStrengthBits);
    if (!covered) label_info[at] |= kUnscored;
  }
}

PredictedWaterfall Predictions::of(const WaterfallGroup& group, int pol) const {
  const std::scoped_lock lock(reading_);
  PredictionStitcher predicted(group.layout().shape);
  PredictionStitcher labelled(group.layout().shape);
  for (int column = 0; const auto& [file, times] : group.segments) {
    const int before = std::exchange(column, column + times.count);
    if (!pieces_.contains(file)) continue;
    for (const TimelinePiece& piece : pieces_.at(file)) {
      const Span shared = piece.times.within(times);
      if (shared.count == 0) continue;
      const Span columns{before + shared.first - times.first, shared.count};
      // Converts columns of the exported waterfall to columns of this one.
      const int shift = before - times.first - (piece.column - piece.times.first);
      const auto [first, end] =
          images_.equal_range({piece.timeline, group.baseline.ant1, group.baseline.ant2,
                               group.index, group.spw, group.pols[pol].name});
      for (const auto& [key, image] : std::ranges::subrange(first, end)) {
        const Origin& origin = origins_[image];
        const PredictionStitcher::Landing landing{
            -group.channels.first, std::int64_t{shift} - origin.placing.begin[1], columns};
        if (!predicted.reaches(shape_, origin.placing, origin.view, landing)) continue;
        std::vector<float> values = rows_->floats(image);
        std::vector<float> labels(values.size());
        for (std::size_t at = 0; const MaskBits mask_bits : dataset_.masks(image)) {
          if (mask_bits >= kInvalid) values[at] = NAN;
          labels[at++] = mask_bits >= kInvalid ? NAN : static_cast<float>(mask_bits);
        }
        predicted.add(values, shape_, origin.placing, origin.view, landing);
        labelled.add(labels, shape_, origin.placing, origin.view, landing);
      }
    }
  }
  PredictedWaterfall waterfall{std::move(predicted).result()};
  if (!dataset_has_truth_) return waterfall;
  for (const float share : std::move(labelled).result()) waterfall.truth.push_back(share >= 0.5F);
  return waterfall;
}

}  // namespace rfiscope
