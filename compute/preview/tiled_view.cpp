#include "preview/tiled_view.h"

#include <algorithm>
#include <bit>
#include <chrono>
#include <numeric>

#include "observation/tiling.h"
#include "preview/budget.h"
#include "stages/roles.h"

namespace rfiscope {
namespace {

/// The statistics of the whole waterfall are taken from at most so many tiles.
constexpr std::size_t kMostSampled = 6;

/// Orders items so that the last few are always spread over them all.
std::vector<int> spread_out(const std::vector<int>& items) {
  const int bits = static_cast<int>(std::bit_width(items.size()));
  std::vector<int> order;
  for (std::size_t step = std::size_t{1} << bits; step-- > 0;) {
    std::size_t mirrored = 0;
    for (int bit = 0; bit < bits; ++bit) mirrored = mirrored << 1U | (step >> bit & 1U);
    if (mirrored < items.size()) order.push_back(items[mirrored]);
  }
  return order;
}

Region samples_in(const BlockGrid& grid, Shape whole) {
  const auto along = [](int first, std::int64_t block, int blocks, int length) {
    return Span{first, static_cast<int>(std::min<std::int64_t>(block * blocks, length - first))};
  };
  return {along(grid.corner.row, grid.block.rows, grid.blocks.rows, whole.rows),
          along(grid.corner.col, grid.block.cols, grid.blocks.cols, whole.cols)};
}

bool covers(Span samples, Range view, int length) {
  return samples.first <= view.low * length && samples.end() >= view.high * length;
}

/// Returns the pictures that zoom, with a composite's components after it.
std::vector<Picture*> zooming_pictures(Frame& frame) {
  std::vector<Picture*> pictures;
  for (Pane& pane : frame.panes) {
    if (!pane.picture.zooms || frame.subject.page == Page::augmentations) continue;
    pictures.push_back(&pane.picture);
    for (Picture& component : pane.picture.components) pictures.push_back(&component);
  }
  return pictures;
}

/// Returns the subject without all that has no bearing on the zooming pictures.
FrameSubject for_pictures(FrameSubject subject) {
  subject.pictures_only = true;
  subject.focus.reset();
  subject.gallery_page = {};
  subject.display.histograms = subject.display.profiles = false;
  return subject;
}

FrameSubject for_input(const FrameSubject& subject) {
  FrameSubject plain{.waterfall = subject.waterfall,
                     .edits = subject.edits,
                     .shows_errors = subject.shows_errors,
                     .threshold = subject.threshold};
  plain.display.part = subject.display.part;
  plain.display.downsampling = subject.display.downsampling;
  return for_pictures(plain);
}

}  // namespace

std::vector<Tile> TiledView::tiles_for(const FrameSubject& subject) {
  if (!subject.shows_waterfall()) return {};
  const Waterfall& waterfall = *subject.waterfall;
  const Shape whole = waterfall.whole->layout().shape;
  const bool is_whole = waterfall.layout().shape == whole;
  if (is_whole && !is_large(whole)) return {};
  Pipeline shown = subject.shown_pipeline();
  if (subject.page == Page::inspect) shown = surveyed_stages(shown);
  PipelineReach reach = reach_of(shown, *waterfall.whole, waterfall.batch.largest);
  if (subject.page == Page::compare && subject.pinned) {
    const Reach other = reach_of(*subject.pinned, *waterfall.whole, waterfall.batch.largest);
    for (auto [ours, theirs] :
         {std::pair(&reach.rows, other.rows), std::pair(&reach.cols, other.cols)}) {
      *ours = {std::max(ours->margin, theirs.margin),
               static_cast<int>(std::min<std::int64_t>(
                   INT32_MAX, std::lcm<std::int64_t>(ours->multiple, theirs.multiple))),
               ours->whole || theirs.whole};
    }
    reach.judges_tile = reach.judges_tile || other.judges_tile;
  }
  if (is_whole && !reach.judges_tile) return {};
  // The residual's fit needs its margin, whatever the pipeline.
  reach.judges_tile = true;
  // A tile must fit where the part that was read does. With enough memory, they are the export's.
  const std::int64_t room = waterfall.layout().samples();
  for (const std::int64_t most : {INT64_MAX, room / 4}) {
    std::vector<Tile> tiles = tiles_of(whole, reach, most);
    if (tiles.size() > 1 && std::ranges::all_of(tiles, [&](const Tile& tile) {
          return tile.held.shape().samples() <= room;
        }))
      return tiles;
  }
  return {};
}

void TiledView::start(const FrameSubject& subject, const std::vector<Tile>& tiles) {
  const bool same_tiles = subject.waterfall == subject_.waterfall &&
                          std::ranges::equal(tiles, tiles_, [](const Tile& a, const Tile& b) {
                            return a.held == b.held && a.own == b.own;
                          });

  if (!same_tiles) {
    held_.clear();
    sample_.clear();
    input_ = result_ = {};
    centre_.reset();
    tiles_ = tiles;
    breaks_ = subject.waterfall->whole->breaks();
    measures_ = std::make_shared<WholeMeasures>(subject.waterfall->whole->info());
    measures_->is_sample = tiles.size() > kMostSampled;
    measures_->runner = std::bind_front(&TiledView::run_on_sample, this);
  }
  if (subject.edits != subject_.edits) measures_->forget();
  subject_ = subject;
}

std::shared_ptr<const Waterfall> TiledView::read(int index) {
  if (const auto sampled = sample_.find(index); sampled != sample_.end()) return sampled->second;
  Tile tile = tiles_[index];
  tile.measures = measures_;
  return std::make_shared<const Waterfall>(
      subject_.waterfall->tile(observation_.of(*subject_.waterfall), tile));
}

void TiledView::run_on_sample(const Pipeline& stages, int pols, const TileVisitor& visitor) {
  const std::size_t count = std::min(kMostSampled, tiles_.size());
  bool wanted = true;
  for (std::size_t i = 0; i < count && wanted; ++i) {
    const auto index = static_cast<int>((2 * i + 1) * tiles_.size() / (2 * count));
    const std::shared_ptr<const Waterfall> tile = read(index);
    const std::int64_t bytes = tile->layout().bytes() * tile->batch.samples.count;
    if (bytes * static_cast<std::int64_t>(count) < canvas_bytes_ / 4) sample_[index] = tile;
    run_pipeline(stages, tile->start(backend_, or_none(subject_.edits), pols > 1),
                 [&](PipelineBatch& images) { wanted = visitor(images); });
  }
}

Frame TiledView::page_of(int index, FrameSubject subject, const Progress& progress) {
  const auto held = std::ranges::find(held_, index, &HeldTile::index);
  if (held != held_.end()) {
    held_.splice(held_.begin(), held_, held);
  } else {
    constexpr std::int64_t kMostHeld = 8;
    const std::int64_t each = kPreviewBytes * tiles_[index].held.shape().samples() *
                              subject_.waterfall->batch.samples.count;
    while (std::ssize(held_) >= std::clamp<std::int64_t>(canvas_bytes_ / each * 2, 1, kMostHeld))
      held_.pop_back();
    held_.push_front({index, read(index), {backend_, canvas_bytes_}});
  }
  subject.waterfall = held_.front().waterfall;
  return make_page_(subject, held_.front().runner, progress);
}

auto TiledView::sketch_of(const Viewport& viewport) const -> Sketch {
  const Shape whole = tiles_.front().whole;
  Sketch sketch{viewport, grid_for(whole, viewport, pixels_)};
  const Region region = samples_in(sketch.grid, whole);
  std::vector<int> within;
  for (int index = 0; const Tile& tile : tiles_) {
    if (tile.own.rows.within(region.rows).count > 0 && tile.own.cols.within(region.cols).count > 0)
      within.push_back(index);
    ++index;
  }
  sketch.lacking = spread_out(within);
  sketch.wanted = within.size();
  return sketch;
}

/// Points the sweep at this subject and view. Tiles already drawn are kept while the subject, the
/// resolution and the covered area still fit.
void TiledView::aim(Sweep& sweep, const FrameSubject& subject, const Viewport& viewport) const {
  const Shape whole = tiles_.front().whole;
  if (sweep.subject != subject || sweep.whole.grid != grid_for(whole, {}, pixels_))
    sweep = {subject, sketch_of({})};
  const Shape block = grid_for(whole, viewport, pixels_).block;
  if (block == sweep.whole.grid.block && tiles_.size() < 2 * sketch_of(viewport).wanted) {
    sweep.detail.reset();
    return;
  }
  if (sweep.detail && sweep.detail->grid.block == block) {
    const Region held = samples_in(sweep.detail->grid, whole);
    if (covers(held.rows, viewport.rows, whole.rows) &&
        covers(held.cols, viewport.cols, whole.cols))
      return;
  }
  sweep.detail = sketch_of(viewport);
}

/// Adds the next tile that is in view to every sketch that lacks it.
void TiledView::advance(Sweep& sweep, const Progress& progress) {
  if (sweep.shown().lacking.empty()) return;
  const int index = sweep.shown().lacking.back();
  Frame page = page_of(index, sweep.subject, progress);
  std::vector<Picture*> pictures = zooming_pictures(page);
  if (&sweep == &input_) pictures.resize(1);
  for (Sketch* sketch : {&sweep.whole, sweep.detail ? &*sweep.detail : nullptr}) {
    if (sketch == nullptr || std::erase(sketch->lacking, index) == 0) continue;
    for (std::size_t i = 0; i < pictures.size(); ++i) {
      const TileOnCanvas place(tiles_[index], pictures[i]->shape);
      if (i == sketch->pictures.size())
        sketch->pictures.emplace_back(grid_for(place.canvas, sketch->viewport, pixels_),
                                      downsampling_of(*pictures[i], subject_));
      sketch->pictures[i].add(backend_, *pictures[i], place);
    }
  }
}

/// Returns the frame of the tile at the centre of the view, with its places counted on the whole.
Frame TiledView::centre_frame(const FrameRequest& request, const Progress& progress) {
  const Shape whole = tiles_.front().whole;
  const Point middle{
      std::min(whole.rows - 1, static_cast<int>(request.viewport.rows.at(0.5) * whole.rows)),
      std::min(whole.cols - 1, static_cast<int>(request.viewport.cols.at(0.5) * whole.cols))};
  const auto index = static_cast<int>(
      std::ranges::find_if(tiles_, [&](const Tile& tile) { return tile.own.contains(middle); }) -
      tiles_.begin());
  if (centre_ && centre_->subject == subject_ && centre_index_ == index) return *centre_;

  FrameSubject subject = subject_;
  subject.focus.reset();
  Frame frame = page_of(index, subject, progress);
  const TileOnCanvas place(tiles_[index], frame.plan.stage_inputs.back().canvas);
  if (subject_.focus && place.own.contains(*subject_.focus) &&
      (subject.page == Page::augmentations || frame.one_patch)) {
    subject.focus = {subject_.focus->row - place.corner.row,
                     subject_.focus->col - place.corner.col};
    frame = page_of(index, subject, progress);
  }
  const auto move = [&](Footprint& footprint) {
    footprint.corner = {footprint.corner.row + place.corner.row,
                        footprint.corner.col + place.corner.col};
  };
  std::ranges::for_each(frame.patches, move);
  if (frame.thumbnails) {
    auto thumbnails = std::make_shared<std::vector<Thumbnail>>(*frame.thumbnails);
    std::ranges::for_each(*thumbnails, move, &Thumbnail::place);
    frame.thumbnails = thumbnails;
    for (std::size_t pane = 1; pane < frame.panes.size(); ++pane)
      frame.panes[pane].picture.heading = (*thumbnails)[frame.first_thumbnail + pane - 1].heading();
  }
  for (Picture* picture : frame.one_patch ? std::vector<Picture*>() : zooming_pictures(frame)) {
    const TileOnCanvas own(tiles_[index], picture->shape);
    picture->excerpt = std::make_shared<const Picture>(*picture);
    picture->shape = own.canvas;
    picture->axes[0].axis_map = picture->axes[0].axis_map.sampled(-own.corner.row, 1);
    picture->axes[1].axis_map = picture->axes[1].axis_map.sampled(-own.corner.col, 1);
  }
  frame.canvas = place.canvas;
  frame.subject = subject_;
  frame.breaks = breaks_;
  frame.in_tiles = true;
  centre_index_ = index;
  return centre_.emplace(std::move(frame));
}

Frame TiledView::frame(const FrameRequest& request, const std::vector<Tile>& tiles,
                       const Progress& progress) {
  using Clock = std::chrono::steady_clock;
  constexpr auto kTurnLength = std::chrono::milliseconds(150);
  start(request.subject, tiles);
  pixels_ = request.pixels;
  Frame frame = centre_frame(request, progress);
  const std::vector<Picture*> pictures = zooming_pictures(frame);
  if (pictures.empty()) return frame;
  if (frame.one_patch)
    throw Error(
        "The pipeline's images of this waterfall are too large to show; make them smaller, or "
        "select less.");

  std::vector<Sweep*> sweeps{&result_};
  aim(result_, for_pictures(subject_), request.viewport);
  if (subject_.page == Page::channels && labelling_stages(frame.pipeline) == 0) {
    sweeps.push_back(&input_);
    aim(input_, for_input(subject_), request.viewport);
  }
  for (Sweep* sweep : sweeps) {
    const Clock::time_point end = Clock::now() + kTurnLength;
    Sketch& shown = sweep->shown();
    while (!shown.lacking.empty() && (Clock::now() < end || shown.pictures.empty()))
      advance(*sweep, progress);
    const bool complete = shown.lacking.empty();
    for (std::size_t i = 0; i < std::min(pictures.size(), shown.pictures.size()); ++i) {
      const bool has_coarser = !complete && sweep->detail && i < sweep->whole.pictures.size();
      shown.pictures[i].fill(*pictures[i], backend_,
                             has_coarser ? &sweep->whole.pictures[i] : nullptr);
    }
    frame.share_drawn = std::min(frame.share_drawn, 1 - static_cast<double>(shown.lacking.size()) /
                                                            static_cast<double>(shown.wanted));
  }
  for (int index = 0; Pane & pane : frame.panes) {
    const Sketch& sketch = (index++ == 0 ? sweeps.back() : sweeps.front())->shown();
    if (pane.picture.blocks && !sketch.lacking.empty())
      pane.picture.heading +=
          fmt::format(" ({}% read)", 100 * (sketch.wanted - sketch.lacking.size()) / sketch.wanted);
  }
  return frame;
}

}  // namespace rfiscope
