#include "observation/observation.h"

#include <algorithm>

#include "core/crash_context.h"
#include "core/random.h"
#include "core/text.h"
#include "formats/simulator/simulator.h"
#include "observation/flag_backups.h"
#include "observation/host_samples.h"
#include "observation/selection/filter.h"

namespace rfiscope {
namespace {

constexpr std::int64_t kBytesPerTrack = 50;
/// With more files than this, none keeps a descriptor between reads.
constexpr std::size_t kMostOpenFiles = 16;

/// Turns `target`, which holds a Stokes parameter's first product, into the parameter.
void combine_products(const WaterfallGroup::Pol& pol, std::int64_t samples, Destination target,
                      Destination second) {
  const std::complex<float> a = pol.terms.front().second;
  const std::complex<float> b = pol.terms.back().second;
  for (std::int64_t i = 0; i < samples; ++i) {
    const MaskBits ours = target.masks[i];
    const MaskBits theirs = second.masks[i];
    target.masks[i] =
        ((ours | theirs) & ~kStrengthBits) | std::max(ours & kStrengthBits, theirs & kStrengthBits);
    const float valid = (target.masks[i] & kInvalid) == 0 ? 1 : 0;
    if (target.complex) {
      auto& value = reinterpret_cast<std::complex<float>*>(target.values)[i];
      value = valid * (a * value + b * reinterpret_cast<std::complex<float>*>(second.values)[i]);
    } else {
      target.values[i] = valid * (a.real() * target.values[i] + b.real() * second.values[i]);
    }
    // The variances add.
    if (target.weights != nullptr)
      target.weights[i] = std::min(target.weights[i], second.weights[i]) > 0
                              ? 4 / (1 / target.weights[i] + 1 / second.weights[i])
                              : 0;
  }
}

void clear_weights(std::span<const ReadRegion> regions) {
  for (const ReadRegion& region : regions) {
    if (region.target.weights != nullptr)
      std::fill_n(region.target.weights, std::int64_t{region.times.count} * region.channels.count,
                  0);
  }
}

}  // namespace

std::vector<Path> Input::paths() const {
  std::vector<Path> all = files;
  all.insert(all.end(), labels.begin(), labels.end());
  return all;
}

void Input::validate_options() const {
  const auto& [dataset, label_dataset, axes, column, cube, is_signed] = format;
  if (dataset.empty() && !label_dataset.empty()) {
    throw UsageError("--label-dataset needs --dataset, to name the array that it labels.");
  }
  if ((cube || !(dataset + axes + column).empty()) && files.empty()) {
    throw UsageError("--dataset, --axes, --cube and --column need a file to read.");
  }
  const Filter syntax_check(selection);
}

void Observation::InputStamp::require_unchanged() const {
  if (std::ranges::any_of(files, &FileStamp::changed))
    throw Error("{} has changed or gone since it was opened; open it again.", input.string());
}

void Observation::rest_if_many(Reader& reader) const {
  if (input_.files.size() > kMostOpenFiles) reader.rest();
}

std::unique_ptr<Reader> Observation::open(const Path& path) {
  InputStamp& stamp = stamps_.emplace_back(InputStamp{path, {FileStamp(path)}});
  const FlagBackups backups(path);
  const bool interrupted = backups.interrupted();
  std::unique_ptr<Reader> reader;
  try {
    reader = open_reader(path, input_.format);
  } catch (const Error&) {
    if (!interrupted) throw;
  }
  if (const auto doubt =
          interrupted ? backups.interrupted_message() : reader->catalogue().half_written) {
    if (!reader || !input_.index_only) throw Error("{}", *doubt);
    warnings_.push_back(*doubt);
  }
  for (const Path& part : reader->catalogue().parts) stamp.files.emplace_back(part);
  reader->share(expanded_);
  rest_if_many(*reader);
  return reader;
}

Observation::Observation(const Input& input, const Progress& progress) : input_(input) {
  input.validate_options();
  std::int64_t tracks = 0;
  for (const Path& path : input.files) {
    progress(static_cast<double>(readers_.size()) / static_cast<double>(input.files.size()));
    const Catalogue& file = readers_.emplace_back(open(path))->catalogue();
    if (file.tracks.sharers() == 1) tracks += std::ssize(file.tracks);
    if (tracks * kBytesPerTrack > input.memory) throw too_many_to_index(file, input.memory);
  }
  if (readers_.empty()) readers_.push_back(std::make_unique<Simulator>(Simulation{}));
  select();
  if (!input.labels.empty()) open_labels();
  for (const Catalogue* file : files_) {
    if (input.format.axes.empty() || !file->times_jd.known() || (labels_ && labels_->plain()))
      continue;
    throw Error("--axes is for plain arrays, but the format of {} is {}.", file->name,
                file->format);
  }
}

Observation::Observation(std::unique_ptr<Reader> reader) {
  readers_.push_back(std::move(reader));
  select();
}

void Observation::select() {
  std::vector<FileName> names;
  for (const auto& reader : readers_) {
    if (input_.separate) series_.push_back({static_cast<int>(files_.size())});
    files_.push_back(&reader->catalogue());
    names.push_back({base_name(files_.back()->name), full_path(files_.back()->name)});
    std::ranges::copy(files_.back()->warnings, std::back_inserter(warnings_));
  }
  file_names_ = std::make_shared<const std::vector<FileName>>(std::move(names));
  if (!input_.separate) series_ = join_in_time(files_, warnings_);
  selected_ = select_groups(files_, series_, input_.selection, input_.memory, warnings_);
  std::set<std::string> seen;
  std::erase_if(warnings_,
                [&](const std::string& warning) { return !seen.insert(warning).second; });
}

void Observation::open_labels() {
  labels_.emplace(input_.labels, input_.format, files_);
  for (const auto& reader : labels_->files()) {
    reader->share(expanded_);
    const Catalogue& file = reader->catalogue();
    InputStamp& stamp = stamps_.emplace_back(InputStamp{file.name, {FileStamp(file.name)}});
    for (const Path& part : file.parts) stamp.files.emplace_back(part);
  }
  const WaterfallGroup* previous = nullptr;
  for (const WaterfallGroup& group : groups()) {
    // Check all times once. For further groups with the same axes, one time is enough.
    const bool as_before = previous != nullptr && previous->times_jd == group.times_jd &&
                           previous->frequencies_hz == group.frequencies_hz;
    previous = &group;
    for (const auto& [file, times] : group.segments) {
      for (const WaterfallGroup::Pol& pol : group.pols) {
        for (const WaterfallGroup::Product& product : pol.products()) {
          labels_->require_cover(*readers_[file], {group.track,
                                                   product.index,
                                                   group.channels,
                                                   {times.first, as_before ? 1 : times.count}});
        }
      }
      if (as_before) break;
    }
  }
}

WaterfallId Observation::first_to_show() const {
  const auto found = std::ranges::find_if(groups(), &Baseline::is_cross, &WaterfallGroup::baseline);
  return {found == groups().end() ? 0 : static_cast<int>(found - groups().begin())};
}

std::string Observation::name_of_files(const WaterfallGroup& group) const {
  const Series& series = series_[group.series];
  const std::string& first = files_[series.front()]->name;
  return series.size() == 1 ? first : fmt::format("{} and {} more", first, series.size() - 1);
}

const AntennaNames& Observation::antenna_names(const WaterfallGroup& group) const {
  const Catalogue& file = *files_[group.segments.front().file];
  const auto variant = file.variants.find(group.index);
  return variant != file.variants.end() && !variant->second.antenna_names.empty()
             ? variant->second.antenna_names
             : file.antenna_names;
}

std::string Observation::title_of(const WaterfallGroup& group) const {
  if (group.baseline.known())
    return with_names(name_of(group), antenna_names(group), group.baseline);
  const Catalogue& file = *files_[group.segments.front().file];
  if (file.tracks.size() > file.bands.size()) return name_of(group);
  return file.source.empty() ? "waterfall" : printable(file.source);
}

WaterfallIdentity Observation::identity_of(const WaterfallGroup& group, int pol) const {
  const Segment& start = group.whole().segments.front();
  const auto key = [&](const std::string& pol_name) {
    return Random(0)
        .keyed((*file_names_)[start.file].base)
        .keyed(group.baseline.ant1)
        .keyed(group.baseline.ant2)
        .keyed(group.index)
        .keyed(pol_name)
        .keyed(group.spw)
        .keyed(group.whole().channels.first)
        .keyed(start.times.first)
        .bits();
  };
  return {key(group.cube ? "" : group.pols[pol].name), key(""), group.holds_powers(pol),
          std::make_shared<const WaterfallAxes>(group.axes())};
}

bool Observation::has_weights() const {
  return std::ranges::any_of(files_, &Catalogue::has_weights);
}

std::vector<double> Observation::baseline_lengths() {
  std::vector<double> lengths;
  lengths.reserve(groups().size());
  std::map<int, Site::Vector> antennas;
  for (int series = -1; const WaterfallGroup& group : groups()) {
    if (std::exchange(series, group.series) != group.series) {
      try {
        antennas = reader(group.segments.front().file).site().value_or(Site()).antennas;
      } catch (const Error&) {
        antennas.clear();  // The data are usable without antenna positions.
      }
    }
    const auto a = antennas.find(group.baseline.ant1);
    const auto b = antennas.find(group.baseline.ant2);
    const auto apart = [&](int axis) { return a->second.at(axis) - b->second.at(axis); };
    lengths.push_back(a == antennas.end() || b == antennas.end()
                          ? NAN
                          : std::hypot(apart(0), apart(1), apart(2)));
  }
  return lengths;
}

std::vector<Path> Observation::stored_files() const {
  std::vector<Path> paths;
  for (const InputStamp& stamp : stamps_)
    std::ranges::transform(stamp.files, std::back_inserter(paths), &FileStamp::path);
  return paths;
}

void Observation::require_unchanged() const {
  for (const InputStamp& stamp : stamps_) stamp.require_unchanged();
}

Reader& Observation::reader(int file) {
  if (!input_.files.empty()) stamps_[file].require_unchanged();
  return *readers_[file];
}

void Observation::read(std::span<const ReadRequest> requests, const Progress& progress,
                       bool with_label_info) {
  std::map<int, std::vector<ReadRegion>> regions_by_file;
  const auto add_regions = [&](const WaterfallGroup& group, int product, Destination target) {
    for (const auto& [file, times] : group.segments) {
      regions_by_file[file].push_back({group.track, product, group.channels, times, target});
      target = target.from(std::int64_t{times.count} * group.channels.count);
    }
  };
  // The first product of a Stokes parameter is read into its place, and the second beside it.
  struct SecondProduct {
    ReadRequest request;
    HostSamples samples;
  };
  std::deque<SecondProduct> seconds;
  for (const ReadRequest& request : requests) {
    const WaterfallGroup& group = *request.group;
    const std::vector<WaterfallGroup::Product> products = group.pols[request.pol].products();
    add_regions(group, products.front().index, request.target);
    if (products.size() == 1) continue;
    seconds.push_back(
        {request, {group.layout().samples(), group.complex, request.target.weights != nullptr}});
    add_regions(group, products.back().index, seconds.back().samples.start());
  }
  const double share = 1.0 / static_cast<double>(regions_by_file.size());
  for (double done = 0; const auto& [file, regions] : regions_by_file) {
    const CrashContext crash_context(files_[file]->name);
    if (!files_[file]->has_weights) clear_weights(regions);
    reader(file).read(regions, part_of(progress, done, done + share));
    done += share;
    reader(file);  // Throws if another program changed the file during the read.
    if (labels_)
      labels_->relabel(*readers_[file], regions, with_label_info, part_of(progress, done, done));
    if (!labels_ && with_label_info) readers_[file]->add_strengths(regions);
    rest_if_many(*readers_[file]);
  }
  for (SecondProduct& second : seconds) {
    const auto& [group, pol, target] = second.request;
    combine_products(group->pols[pol], group->layout().samples(), target, second.samples.start());
  }
  for (const InputStamp& stamp : std::span(stamps_).subspan(input_.files.size()))
    stamp.require_unchanged();
}

}  // namespace rfiscope
