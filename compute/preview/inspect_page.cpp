#include "preview/inspect_page.h"

#include <algorithm>

#include "core/text.h"
#include "preview/budget.h"
#include "preview/planes.h"
#include "preview/window_canvas.h"
#include "stages/roles.h"

namespace rfiscope {
namespace {

/// Returns the baseline's waterfall in each window that has the polarisation, by rising frequency.
std::vector<WaterfallId> windows_beside(const Observation& observation, const Waterfall& shown) {
  const std::vector<WaterfallGroup>& groups = observation.groups();
  const WaterfallGroup& own = *shown.whole;
  std::vector<WaterfallId> ids;
  for (int index = 0; index < std::ssize(groups); ++index) {
    const WaterfallGroup& group = groups[index];
    if (group.series != own.series || group.baseline != own.baseline || group.index != own.index)
      continue;
    const auto pol =
        std::ranges::find(group.pols, own.pols[shown.pol].name, &WaterfallGroup::Pol::name);
    if (pol != group.pols.end()) ids.push_back({index, static_cast<int>(pol - group.pols.begin())});
  }
  std::ranges::stable_sort(ids, {}, [&](WaterfallId id) {
    const Axis& hertz = groups[id.group].frequencies_hz;
    return std::min(hertz.front(), hertz.back());
  });
  return ids;
}

/// Stacks pictures of one shape, so that one set of colour limits suits them all.
Picture stacked(std::span<const Picture> pictures, Backend& backend) {
  const Shape shape = pictures.front().shape;
  const Batch all =
      backend.allocate_batch({{shape.rows * static_cast<int>(pictures.size()), shape.cols}}, 1);
  for (std::int64_t first = 0; const Picture& picture : pictures) {
    backend.copy(all.values.get() + first, picture.values.get(), shape.samples() * sizeof(float));
    backend.copy(all.masks.get() + first, picture.masks.get(), shape.samples());
    first += shape.samples();
  }
  Picture stack = pictures.front().filled(all, 0);
  stack.tints = nullptr;
  return stack;
}

}  // namespace

std::vector<Picture> InspectPage::pictures_of(const Key& key, const Waterfall& waterfall, Span pols,
                                              Backend& backend) {
  const PipelineBatch start =
      waterfall.start(backend, or_none(key.edits), waterfall.has_siblings());
  const Buffer<MaskBits> flagged =
      key.flaggers.stages.empty() ? nullptr : masks_after(key.flaggers, start);
  std::vector<Picture> pictures;
  for (int pol = pols.first; pol < pols.end(); ++pol) {
    const int image = start.count() > 1 ? pol : 0;
    PipelineBatch own = start.slice(image, 1);
    if (own.layout().depth > 0) own.take_slice(pol);
    if (key.inspection.shows == Inspection::Shows::residual) {
      pictures.push_back(residual_picture(own, residuals::Labelled::left_out));
      continue;
    }
    Picture& picture = pictures.emplace_back(input_picture(own, key.part));
    picture.quantity.insert(0, "inspected ");
    picture.tint(backend, flagged ? tail(flagged, image * own.layout().samples()) : picture.masks);
  }
  return pictures;
}

void InspectPage::show_polarisations(const Key& key, Backend& backend) {
  // The slices of a cube count as polarisations, and may be many.
  constexpr int kMostPanes = 4;
  const Waterfall& waterfall = *key.waterfall;
  const Span pols = Span{waterfall.pol / kMostPanes * kMostPanes, kMostPanes}.within(
      {0, static_cast<int>(waterfall.group.pols.size())});
  pictures_ = pictures_of(key, waterfall, pols, backend);
  const auto all = std::make_shared<const Picture>(stacked(pictures_, backend));
  for (int pol = pols.first; Picture & picture : pictures_) {
    const std::string& name = waterfall.group.pols[pol].name;
    picture.heading = pol == pols.first ? waterfall.title(pol) + ": " + picture.title : name;
    if (!name.empty()) picture.title = name;
    picture.excerpt = all;
    picture.pol = pol++;
  }
}

void InspectPage::show_windows(const Key& key, Backend& backend, std::int64_t canvas_bytes,
                               const Progress& progress) {
  const Waterfall& shown = *key.waterfall;
  Observation& observation = observation_.of(shown, progress);
  const std::vector<WaterfallId> ids = windows_beside(observation, shown);
  const bool with_siblings = baseline_stages(key.flaggers) > 0;
  const std::int64_t most_samples = canvas_bytes / kPreviewBytes;
  WindowCanvas canvas(observation.groups(), ids, most_samples);
  Picture picture;
  for (int window = 0; window < std::ssize(ids); ++window) {
    const WaterfallId id = ids[window];
    const Waterfall first_sample =
        read_waterfall(observation, id, {1, 1}, with_siblings, ignore_progress, shown.first_passes);
    const std::vector<Tile> tiles =
        tiles_of(first_sample.whole->layout().shape, {.judges_tile = true},
                 most_samples / first_sample.batch.samples.count);
    for (double done = 0; const Tile& tile : tiles) {
      progress((window + done++ / static_cast<double>(tiles.size())) /
               static_cast<double>(ids.size()));
      const Waterfall part = tiles.size() > 1 ? first_sample.tile(observation, tile)
                                              : first_sample.part(observation, *first_sample.whole);
      picture = pictures_of(key, part, {id.pol, 1}, backend).front();
      canvas.add(backend, picture, window, part.group);
    }
  }
  canvas.fill(picture, backend);
  picture.heading = fmt::format("{} in {}: {}", shown.title(shown.pol),
                                count_of(std::ssize(ids), "window"), picture.title);
  picture.quantity += " of all windows";
  pictures_ = {picture};
  joined_ = std::make_shared<const JoinedWindows>(canvas.joined());
}

void InspectPage::add_to(Frame& frame, Backend& backend, std::int64_t canvas_bytes,
                         const Progress& progress) {
  const FrameSubject& subject = frame.subject;
  const Waterfall& waterfall = *subject.waterfall;
  Key key{subject.waterfall, subject.edits, {}, subject.inspection, subject.display.part};
  if (key.inspection.shows == Inspection::Shows::data) {
    key.flaggers = waterfall.first_passes->prepare(
        flaggers_in_place(subject.pipeline, waterfall.group, waterfall.batch.largest), backend,
        progress);
  }
  if (key != key_) {
    key_ = {};
    joined_.reset();
    subject.shows_waterfall() ? show_polarisations(key, backend)
                              : show_windows(key, backend, canvas_bytes, progress);
    key_ = std::move(key);
  }
  for (const Picture& picture : pictures_) frame.panes.push_back({picture});
  frame.input_panes = static_cast<int>(pictures_.size());
  frame.joined = joined_;
}

}  // namespace rfiscope
