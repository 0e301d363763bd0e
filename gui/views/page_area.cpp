#include "gui/views/page_area.h"

#include <QBoxLayout>

#include <algorithm>

#include "gui/bars/source_bar.h"
#include "gui/figure/occupancy_plots.h"
#include "preview/overview.h"
#include "preview/tiled_view.h"

namespace rfiscope::gui {
namespace {

/// Returns a view of 96 samples around one, as fractions of the axis.
Range around(int sample, int length) {
  constexpr int kSamples = 96;
  const int count = std::min(kSamples, length);
  const double first = std::clamp(sample - count / 2, 0, length - count);
  return {first / length, (first + count) / length};
}

}  // namespace

PageArea::PageArea(Workspace& workspace)
    : workspace_(workspace), view_(new WaterfallView), page_bar_(new PageBar(workspace)) {
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(0);
  column->addWidget(page_bar_);
  column->addWidget(new SourceBar(workspace));
  column->addWidget(view_, 1);
  column->addWidget(score_);
  column->addWidget(banner_);
  column->addWidget(offer_);

  connect(&workspace, &Workspace::frame_ready, this, &PageArea::show_frame);
  connect(&workspace, &Workspace::profiles_ready, view_, &WaterfallView::show_profiles);
  connect(&workspace, &Workspace::observation_changed, view_, &WaterfallView::reset_zoom);
  connect(&workspace, &Workspace::limits_refitted, view_, &WaterfallView::reset_contrast);
  connect(view_, &WaterfallView::probed, &workspace, &Workspace::set_probe);
  connect(view_, &WaterfallView::clicked, this, &PageArea::take_click);
  connect(view_, &WaterfallView::scrolled, page_bar_, &PageBar::step);
  connect(view_, &WaterfallView::edited, &workspace, &Workspace::set_pipeline);
  // Queued, since the view may be in the middle of painting.
  connect(view_, &WaterfallView::gpu_failed, &workspace, &Workspace::leave_gpu,
          Qt::QueuedConnection);
  // Disables drags: they start from the picture's pipeline, and would revert the failed edit.
  connect(&workspace, &Workspace::failed, this, [this] {
    stale_ = view_->frame().subject.pipeline != workspace_.pipeline();
    show_handles();
  });
  connect(view_, &WaterfallView::view_changed, this, [this] {
    workspace_.change_request([this](FrameRequest& request) { view_->fit_to_view(request); });
  });
  connect(view_, &WaterfallView::fill_toggled, this, &PageArea::toggle_fill);
  connect(&workspace, &Workspace::draft_ready, this, &PageArea::show_draft);
  connect(&workspace, &Workspace::subject_changed, this, [this] {
    if (workspace_.subject().page != filled_page_) fill_with(std::nullopt);
  });
}

void PageArea::fill_with(std::optional<int> pane) {
  if (std::exchange(filled_, pane) == pane) return;
  filled_page_ = workspace_.subject().page;
  page_bar_->setVisible(!pane);
  workspace_.change_request([&](FrameRequest& request) { request.filled = pane; });
  emit fill_changed(pane.has_value());
}

void PageArea::show_page(Page page) {
  workspace_.change_request([&](FrameRequest& request) { request.subject.page = page; });
}

void PageArea::go_to(int channel, std::optional<int> time) {
  show_page(Page::channels);
  const Waterfall& shown = *workspace_.subject().waterfall;
  // The chosen waterfall may not have been read yet.
  const WaterfallGroup& chosen = workspace_.observation()->groups()[workspace_.chosen().group];
  const bool shows_all = shown.is_whole() || !TiledView::tiles_for(workspace_.subject()).empty();
  const Shape shape = shows_all ? chosen.layout().shape : shown.layout().shape;
  view_->mark_channel(channel);
  view_->set_viewport(Page::channels, {around(channel, shape.rows),
                                       time ? around(*time, shape.cols) : Range{0, 1}});
}

void PageArea::take_click(QPointF point) {
  const Figure figure = view_->figure();
  const Frame& frame = figure.frame();
  // Other files may have been opened since the picture was made.
  if (frame.subject.waterfall != workspace_.subject().waterfall) return;
  if (const std::optional<int> pane = figure.pane_at(point)) {
    const Spot spot = figure.spot_at(*pane, point);
    frame.findings ? take_overview_click(figure.picture(*pane), spot)
                   : take_patch_click(*pane, spot);
  } else if (const std::optional<int> channel = channel_at(figure, point)) {
    go_to(*channel);
  } else if (const std::optional<int> antenna = antenna_at(figure, point)) {
    show_page(Page::channels);
    emit antenna_picked(*antenna);
  }
}

void PageArea::take_patch_click(int pane, Spot spot) {
  const Frame& frame = view_->frame();
  if (frame.subject.dataset) {
    if (pane == 0) return;
    workspace_.change_request([&](FrameRequest& request) {
      request.subject.gallery_page.chosen =
          frame.thumbnails->at(frame.first_thumbnail + pane - 1).index;
    });
    return;
  }
  const bool on_canvas = frame.thumbnails ? pane == 0 && !frame.one_patch
                                          : frame.subject.page == Page::channels &&
                                                (!frame.one_patch || pane < frame.input_panes);
  if (frame.patches.empty() || (!on_canvas && (!frame.thumbnails || pane == 0))) return;
  workspace_.change_request([&](FrameRequest& request) {
    FrameSubject& subject = request.subject;
    subject.gallery_page.chosen.reset();
    if (on_canvas) subject.focus = spot.in(frame.canvas);
    if (!frame.thumbnails) return;
    const auto thumbnail =
        on_canvas ? std::ranges::find_if(
                        *frame.thumbnails,
                        [&](const Thumbnail& each) { return each.place.contains(*subject.focus); })
                  : frame.thumbnails->begin() + frame.first_thumbnail + pane - 1;
    if (thumbnail == frame.thumbnails->end()) return;
    subject.gallery_page.first = static_cast<int>(thumbnail - frame.thumbnails->begin());
    subject.gallery_page.chosen = thumbnail->index;
    if (!on_canvas) subject.focus = thumbnail->place.corner;
  });
  if (!on_canvas) view_->set_viewport(Page::patches, {});
}

void PageArea::take_overview_click(const Picture& picture, Spot spot) {
  const std::shared_ptr<const WindowSurvey> window = view_->frame().findings->window;
  const Point cell = spot.in(picture.shape);
  if (picture.axes[0].names) {
    const std::optional<BaselineSums> sums = Overview::baseline_at(view_->frame(), picture, cell);
    if (!sums) return;
    workspace_.choose({sums->group, workspace_.chosen().pol});
    show_page(Page::channels);
    return;
  }
  const auto channel = static_cast<int>(picture.axes[0].axis_map.at(cell.row));
  const auto column = static_cast<int>(picture.axes[1].axis_map.at(cell.col));
  if (picture.axes[1].names) {
    workspace_.choose({window->groups[std::min<std::size_t>(column, window->groups.size() - 1)],
                       workspace_.chosen().pol});
    go_to(channel);
    return;
  }
  // The shown baseline may lack some of the times.
  const Axis& own = workspace_.subject().waterfall->whole->times_jd;
  const double moment = window->whole.times_jd.at(column);
  go_to(channel, times_between(own, {moment, moment}).first);
}

bool PageArea::show_handles() {
  const auto handles = deforming_ && !stale_ ? DeformHandles::of(view_->frame()) : std::nullopt;
  view_->show_handles(handles);
  view_->set_stale(stale_);
  return handles.has_value();
}

void PageArea::set_deforming(bool on) {
  deforming_ = on;
  const FrameSubject& shown = view_->frame().subject;
  workspace_.change_request([on](FrameRequest& request) {
    // The handles need a pane of the result, even while that is the same as the input.
    request.subject.shows_repeats = on;
    if (!on) return;
    request.subject.page = Page::channels;
    request.subject.until.reset();
  });
  if (!show_handles() && on && !stale_ && shown.page == Page::channels && !shown.until) {
    banner_->say(
        "The pictures do not show the images of deform, so there are no handles; move it after "
        "fft.",
        Banner::Kind::warning);
  }
}

void PageArea::draw_anew() {
  if (!stale_ && !view_->frame().plan.state.drawn) {
    banner_->say(
        "Nothing is drawn at random; give a step of deform a range (±) or a probability, or add "
        "elastic.",
        Banner::Kind::news);
    return;
  }
  workspace_.set_pipeline({workspace_.pipeline().seed + 1, workspace_.pipeline().stages});
}

/// The handles go with the draft, since they would otherwise lag behind the mouse.
void PageArea::show_draft(const std::shared_ptr<const Draft>& draft) {
  if (draft == view_->draft()) return;
  view_->show_draft(draft);
  if (!draft || !deforming_) return;
  Frame frame = view_->frame();
  const Pipeline& drafted = draft->frame.subject.pipeline;
  if (!std::ranges::equal(drafted.stages, frame.subject.pipeline.stages, {}, &Stage::name,
                          &Stage::name))
    return;
  frame.subject.pipeline = drafted;
  view_->show_handles(DeformHandles::of(frame));
}

void PageArea::show_frame(const Frame& frame) {
  // With other panes, its number would mean another picture.
  if (frame.panes.size() != view_->frame().panes.size()) fill_with(std::nullopt);
  view_->show_frame(frame);
  page_bar_->show_frame(frame);
  score_->show_frame(frame);
  stale_ = false;
  show_handles();
}

}  // namespace rfiscope::gui
