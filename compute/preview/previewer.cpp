#include "preview/previewer.h"

#include <algorithm>
#include <chrono>

#include "preview/limits.h"
#include "preview/pages.h"

namespace rfiscope {

Frame Previewer::pictures_of(const FrameSubject& subject, PreviewRunner& runner,
                             const Progress& progress) {
  if (subject.dataset) return dataset_gallery_.frame_of(subject, backend_, progress);
  if (subject.page != Page::patches) gallery_ = {};
  if (subject.page != Page::inspect) inspect_page_ = {};
  if (subject.page != Page::network || !subject.network) network_page_ = {};
  if (subject.page != Page::compare) pinned_runner_.reset();
  if (subject.page == Page::compare && !pinned_runner_)
    pinned_runner_.emplace(backend_, canvas_bytes_);
  Frame frame = runner.begin(subject, progress);
  switch (subject.page) {
    case Page::channels:
      add_channels(frame, runner, progress);
      break;
    case Page::augmentations:
      add_augmentations(frame, runner, progress);
      break;
    case Page::patches:
      gallery_.add_to(frame, runner, progress);
      break;
    case Page::compare:
      add_comparison(frame, runner, *pinned_runner_, progress);
      break;
    case Page::inspect:
      inspect_page_.add_to(frame, backend_, canvas_bytes_, progress);
      break;
    case Page::network:
      network_page_.add_to(frame, runner, progress);
      break;
    case Page::overview:
      overview_.add_to(frame, backend_);
      break;
  }
  if (!subject.pictures_only) frame.breaks = frame.group().breaks();
  return frame;
}

Range Previewer::limits_of(const Pane& pane, Display::Cut cut) {
  const Picture& picture = pane.picture;
  if (picture.full_range) return *picture.full_range;
  if (const auto known = limits_.find(picture.quantity); known != limits_.end())
    return known->second;
  const std::optional<Range> suggested =
      suggest_limits(backend_, picture.excerpt ? *picture.excerpt : picture, pane.raster, cut);
  if (!suggested) return {0, 1};
  return limits_[picture.quantity] = *suggested;
}

Pane Previewer::pane_of(const Picture& picture, const FrameRequest& request,
                        std::vector<Pyramid>& used) {
  Pane pane{picture, downsampling_of(picture, request.subject)};
  const BlockGrid grid =
      picture.blocks.value_or(grid_for(picture.shape, picture.zooms ? request.viewport : Viewport(),
                                       picture.zooms ? request.pixels : request.thumbnail_pixels));
  if (picture.components.empty() && picture.blocks) {
    pane.raster = {grid, Pyramid(picture.as_held(), pane.downsampling)
                             .raster(backend_, {.blocks = grid.blocks})
                             .texels};
  } else if (picture.components.empty()) {
    const auto held = std::ranges::find_if(pyramids_, [&](const Pyramid& pyramid) {
      return pyramid.shows(picture, pane.downsampling);
    });
    used.push_back(held != pyramids_.end() ? *held : Pyramid(picture, pane.downsampling));
    pane.raster = used.back().raster(backend_, grid);
  } else {
    pane.raster = {grid, backend_.allocate<Texel>(grid.blocks.samples())};
    ComposeJob job{.grid = {1, grid.blocks}, .texels = pane.raster.texels.get()};
    for (int i = 0; const Picture& component : picture.components) {
      const Pane part = pane_of(component, request, used);
      job.parts.at(i) = part.raster.texels.get();
      job.to_unit.at(i++) = {static_cast<float>(1 / part.limits.width()),
                             static_cast<float>(part.limits.share_of(0))};
    }
    backend_.run(job);
  }
  pane.limits = limits_of(pane, request.subject.display.cut);
  return pane;
}

void Previewer::make_panes(const FrameRequest& request) {
  std::vector<Pane> panes = pictures_.panes;
  if (request.hidden && *request.hidden < std::ssize(panes))
    panes.erase(panes.begin() + *request.hidden);
  const bool filled = request.filled && *request.filled < std::ssize(panes);
  if (filled) panes[*request.filled].picture.zooms = true;
  std::vector<Pyramid> used;
  for (int index = 0; index < std::ssize(panes); ++index) {
    if (!filled || index == request.filled)
      panes[index] = pane_of(panes[index].picture, request, used);
  }
  panes_ = std::move(panes);
  pyramids_ = std::move(used);
  request_ = request;
}

Frame Previewer::frame(const FrameRequest& request, const Progress& progress) {
  const auto start = std::chrono::steady_clock::now();
  const FrameSubject& subject = request.subject;
  if (request.limits_epoch != request_.limits_epoch ||
      subject.display.cut != request_.subject.display.cut)
    limits_.clear();
  // Limits that were found while a survey filled in may be those of its first baseline.
  if (subject.survey != request_.subject.survey)
    std::erase_if(limits_,
                  [](const auto& entry) { return entry.first.starts_with(Overview::kPrefix); });
  request_.probe = request.probe;
  const bool unfinished = pictures_.share_drawn < 1;
  if (subject != pictures_.subject || (pictures_.in_tiles && (unfinished || request != request_))) {
    const std::vector<Tile> tiles = TiledView::tiles_for(subject);
    if (tiles.empty() && subject.page != Page::overview) tiled_.reset();
    if (!tiles.empty() && !tiled_)
      tiled_.emplace(backend_, canvas_bytes_, std::bind_front(&Previewer::pictures_of, this));
    const double drawn = unfinished ? pictures_.share_drawn : 0;
    pictures_ = tiles.empty() ? pictures_of(subject, runner_, progress)
                              : tiled_->frame(request, tiles, part_of(progress, drawn, drawn));
  }

  if (unfinished || request != request_) make_panes(request);
  Frame frame = pictures_;
  frame.backend = &backend_;
  frame.panes = panes_;
  if (request.filled < std::ssize(panes_)) frame.filled = request.filled;
  if (subject.display.profiles && has_plots(subject.page) && !panes_.empty() && !frame.filled) {
    const int pane = request.probe.pane < std::ssize(panes_) ? request.probe.pane : 0;
    Profiles profiles =
        profiler_.of(backend_, panes_[pane].picture, request.viewport, request.probe.sample);
    profiles.pane = pane;
    frame.profiles = std::make_shared<Profiles>(std::move(profiles));
  } else {
    profiler_ = {};
  }
  backend_.finish();
  frame.compute_ms =
      std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  return frame;
}

}  // namespace rfiscope
