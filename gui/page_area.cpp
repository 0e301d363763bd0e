#include "gui/page_area.h"

#include <QBoxLayout>
#include <QToolButton>

#include "core/text.h"
#include "gui/text.h"

namespace rfiscope::gui {

PageArea::PageArea(Workspace& workspace)
    : workspace_(workspace), view_(new WaterfallView(workspace.backend())) {
  tabs_->addTab("Channels");
  tabs_->addTab("Augmentations");
  tabs_->setDocumentMode(true);
  tabs_->setDrawBase(false);
  tabs_->setExpanding(false);

  auto* top = new QHBoxLayout;
  top->addWidget(tabs_, 1);
  top->addWidget(make_patch_stepper());
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(0);
  column->addLayout(top);
  column->addWidget(view_, 1);
  column->addWidget(score_);
  column->addWidget(banner_);

  connect(tabs_, &QTabBar::currentChanged, this,
          [this](int index) { workspace_.set_page(static_cast<Page>(index)); });
  connect(&workspace, &Workspace::frame_ready, this, &PageArea::show_frame);
  connect(&workspace, &Workspace::observation_changed, view_, &WaterfallView::reset_zoom);
  connect(view_, &WaterfallView::patch_picked, &workspace, &Workspace::set_focus);
  connect(view_, &WaterfallView::deformed, &workspace, &Workspace::set_pipeline);
  // A drag starts from the picture's pipeline, and would undo the edit that failed.
  connect(&workspace, &Workspace::failed, this, [this] {
    stale_ = view_->frame().subject.pipeline != workspace_.pipeline();
    show_handles();
  });
  connect(view_, &WaterfallView::view_changed, this, [this] {
    const Figure figure = view_->figure();
    if (figure.pane_count() == 0) return;
    workspace_.set_view(view_->viewport(workspace_.page()),
                        figure.pane_pixels(view_->devicePixelRatioF()));
  });
}

QWidget* PageArea::make_patch_stepper() {
  auto* stepper = new QWidget;
  auto* row = new QHBoxLayout(stepper);
  row->setContentsMargins(0, 0, 4, 0);
  row->setSpacing(2);
  patch_->setObjectName("patch");
  patch_->setForegroundRole(QPalette::PlaceholderText);
  patch_->setToolTip("The patch on the Augmentations page. A click on a channel chooses one too.");
  row->addWidget(patch_);
  for (const int by : {-1, 1}) {
    auto* button = new QToolButton;
    button->setObjectName(by < 0 ? "previous patch" : "next patch");
    button->setToolTip(by < 0 ? "Previous patch" : "Next patch");
    button->setArrowType(by < 0 ? Qt::LeftArrow : Qt::RightArrow);
    button->setAutoRaise(true);
    connect(button, &QToolButton::clicked, this, [=, this] { step_patch(by); });
    row->addWidget(button);
  }
  return stepper;
}

void PageArea::step_patch(int by) {
  const Frame& frame = view_->frame();
  const std::optional<int> chosen = frame.chosen_patch();
  if (!chosen) return;
  const auto count = static_cast<int>(frame.patches.size());
  workspace_.set_focus(frame.patches[(*chosen + by + count) % count].corner);
}

bool PageArea::show_handles() {
  const auto handles = deforming_ && !stale_ ? DeformHandles::of(view_->frame()) : std::nullopt;
  view_->show_handles(handles);
  return handles.has_value();
}

void PageArea::set_deforming(bool on) {
  deforming_ = on;
  if (on) show_page(Page::channels);
  if (!show_handles() && on && !stale_ && view_->frame().subject.page == Page::channels) {
    banner_->say(
        "The pictures do not show the images of deform, so there are no handles; move it after "
        "fft.",
        Banner::Kind::warning);
  }
}

void PageArea::roll_dice() {
  if (!stale_ && !view_->frame().plan.history.drawn) {
    banner_->say(
        "Nothing is drawn at random; give a step of deform a range (±) or a probability, or add "
        "elastic.",
        Banner::Kind::news);
    return;
  }
  workspace_.set_pipeline({workspace_.pipeline().seed + 1, workspace_.pipeline().stages});
}

void PageArea::show_frame(const Frame& frame) {
  view_->show_frame(frame);
  score_->show_frame(frame);
  stale_ = false;
  show_handles();
  const std::optional<int> chosen = frame.chosen_patch();
  patch_->setText(
      chosen ? qt(fmt::format("{} · {}patch {} of {}", describe(frame.plan.layouts.front()),
                              frame.one_patch ? "room only for " : "", *chosen + 1,
                              frame.patches.size()))
             : "no patch");
}

}  // namespace rfiscope::gui
