#include "formats/array_reader.h"

#include <algorithm>

#include "core/error.h"
#include "core/text.h"

namespace rfiscope {
namespace {

constexpr double kMostImages = 1e7;
constexpr std::int64_t kMostPols = 1024;
constexpr std::int64_t kMostSlices = 65536;

ArrayAxes named_axes(const std::string& text, const StoredArray::Form& array) {
  const auto rank = static_cast<int>(array.shape.size());
  if (rank < 2) {
    throw Error("{} has the shape {}; expected (channel, time) or (n, channel, time).", array.name,
                text_of(array.shape));
  }
  if (text.empty()) return {rank - 1, rank - 2};

  const std::vector<std::string> names = split(lower_case(text), ',');
  const auto where = [&](std::initializer_list<std::string_view> spellings) {
    std::vector<int> found;
    for (int axis = 0; axis < std::ssize(names); ++axis) {
      if (std::ranges::count(spellings, names[axis]) > 0) found.push_back(axis);
    }
    return found;
  };
  const auto times = where({"time", "times", "t"});
  const auto channels = where({"channel", "channels", "chan", "frequency", "freq", "f"});
  const auto pols = where({"pol", "pols", "polarisation", "polarization", "if"});
  if (times.size() != 1 || channels.size() != 1 || pols.size() > 1) {
    throw UsageError(
        "--axes is '{}'; expected a name for each axis, with time and channel once each, such as "
        "n,time,channel.",
        text);
  }
  if (std::ssize(names) != rank) {
    throw Error("--axes names {} axes, but {} has the shape {}.", names.size(), array.name,
                text_of(array.shape));
  }
  return {times.front(), channels.front(),
          pols.empty() ? std::nullopt : std::optional(pols.front())};
}

}  // namespace

ArrayAxes ArrayAxes::parse(const FormatOptions& options, const StoredArray::Form& array) {
  ArrayAxes axes = named_axes(options.axes, array);
  axes.cube = options.cube;
  for (auto axis = static_cast<int>(array.shape.size()) - 1; axes.cube && !axes.pol; --axis) {
    if (axis < 0)
      throw Error("{} has the shape {}, but --cube needs three axes.", array.name,
                  text_of(array.shape));
    if (axis != axes.time && axis != axes.channel) axes.pol = axis;
  }
  return axes;
}

std::string describe(const std::vector<ArrayUnnamed::Offer>& offers) {
  std::vector<std::string> arrays;
  arrays.reserve(offers.size());
  for (const auto& [path, shape] : offers) arrays.push_back(printable(path) + " " + text_of(shape));
  return arrays.empty() ? "no array of two or more axes" : list_of(arrays, "and");
}

ArrayReader::ArrayReader(Catalogue known, ArrayAxes axes, ArrayOpener values, ArrayOpener labels)
    : values_(std::move(values)), labels_(std::move(labels)), axes_(axes) {
  const StoredArray::Form form = open(values_).form();
  shape_ = form.shape;
  catalogue_ = std::move(known);
  catalogue_.parts = form.parts;
  if (labels_) {
    const StoredArray::Form theirs = labels_(*expanded_)->form();
    if (theirs.shape != form.shape) {
      throw Error("{} has the shape {}, not {}; labels must match their data.", theirs.name,
                  text_of(theirs.shape), text_of(form.shape));
    }
    std::ranges::copy(theirs.parts, std::back_inserter(catalogue_.parts));
  }

  double images = 1;
  for (int axis = 0; axis < std::ssize(form.shape); ++axis) {
    if (axis == axes.time || axis == axes.channel || axis == axes.pol) continue;
    images *= static_cast<double>(form.shape[axis]);
    if (images > kMostImages) {
      throw Error("{} has the shape {}; expected {:.0f} images at most.", form.name,
                  text_of(form.shape), kMostImages);
    }
  }
  const std::int64_t pols = axes.pol ? form.shape[*axes.pol] : 0;
  if (const std::int64_t most = axes.cube ? kMostSlices : kMostPols; pols > most) {
    throw Error("{} has {} {}; expected {} at most.", form.name, pols,
                axes.cube ? "slices" : "polarisations", most);
  }

  catalogue_.complex = form.complex;
  catalogue_.integers = form.integers;
  catalogue_.cubes = axes.cube;
  const bool filterbank = !catalogue_.bands.empty();
  if (!filterbank) {
    catalogue_.times_jd = Axis::unknown(static_cast<int>(form.shape[axes.time]));
    catalogue_.bands = {{0, Axis::unknown(static_cast<int>(form.shape[axes.channel]))}};
  }
  std::vector<std::string>& names = catalogue_.bands.front().pols;
  const char* prefix = axes.cube ? "slice " : "P";
  for (auto pol = std::ssize(names); pol < pols; ++pol)
    names.push_back(fmt::format("{}{}", filterbank ? "IF" : prefix, pol));
  if (names.empty()) names.emplace_back();
  catalogue_.timelines = {{catalogue_.times_jd}};
  if (!catalogue_.tracks.empty()) return;
  std::vector<BaselineTrack> tracks(static_cast<std::size_t>(images));
  for (int index = 0; index < images; ++index) tracks[index].index = index;
  catalogue_.tracks = std::move(tracks);
}

std::int64_t ArrayReader::plane_of(const ReadRegion& region) const {
  const Extents& shape = shape_;
  const auto rank = static_cast<int>(shape.size());
  const auto counts_planes = [&](int axis) { return axis != axes_.time && axis != axes_.channel; };
  Extents position(rank, region.pol);
  std::int64_t image = region.track;
  for (int i = 0; i < rank; ++i) {
    const int axis = axes_.reversed ? i : rank - 1 - i;
    if (!counts_planes(axis) || axis == axes_.pol) continue;
    position[axis] = image % shape[axis];
    image /= shape[axis];
  }
  std::int64_t plane = 0;
  for (int axis = 0; axis < rank; ++axis) {
    if (counts_planes(axis)) plane = plane * shape[axis] + position[axis];
  }
  return plane;
}

std::vector<Spectrum> ArrayReader::spectra_of(std::span<const ReadRegion> regions) const {
  std::vector<Spectrum> spectra;
  for (const ReadRegion& region : regions)
    add_spectra(region, plane_of(region), std::identity(), spectra);
  return spectra;
}

void ArrayReader::read(std::span<const ReadRegion> regions, const Progress& progress) {
  const std::vector<Spectrum> spectra = spectra_of(regions);
  open(values_).read_values(spectra, part_of(progress, 0, labels_ ? 0.8 : 1));
  if (labels_) open(labels_).read_labels(spectra, part_of(progress, 0.8, 1));
}

std::optional<ArrayPlaces> ArrayReader::array_places() const {
  const Extents& shape = shape_;
  Extents strides(shape.size(), 1);
  for (std::size_t axis = shape.size() - 1; axis > 0; --axis)
    strides[axis - 1] = strides[axis] * shape[axis];
  const auto start = [this, shape, strides](int track, int pol) {
    std::int64_t plane = plane_of({track, pol});
    std::int64_t offset = 0;
    for (auto axis = static_cast<int>(shape.size()) - 1; axis >= 0; --axis) {
      if (axis == axes_.time || axis == axes_.channel) continue;
      offset += plane % shape[axis] * strides[axis];
      plane /= shape[axis];
    }
    return offset;
  };
  return ArrayPlaces{axes_.reversed ? Extents(shape.rbegin(), shape.rend()) : shape, axes_.reversed,
                     strides[axes_.channel], strides[axes_.time], start};
}

void ArrayReader::read_as_labels(std::span<const ReadRegion> regions, const Progress& progress) {
  open(values_).read_labels(spectra_of(regions), progress);
}

}  // namespace rfiscope
