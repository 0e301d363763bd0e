#include "gui/bars/page_bar.h"

#include <algorithm>

#include "gui/text.h"

namespace rfiscope::gui {

PageBar::PageBar(Workspace& workspace) : workspace_(workspace) {
  tabs_->setObjectName("pages");
  for (const char* page : kPages) tabs_->addTab(capitalised(page));
  tabs_->setDocumentMode(true);
  tabs_->setExpanding(false);
  tabs_->setUsesScrollButtons(true);
  tabs_->setFocusPolicy(Qt::NoFocus);
  patch_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
  row_->setContentsMargins(2, 0, 4, 0);
  row_->setSpacing(2);
  row_->addWidget(tabs_);
  row_->addWidget(patch_, 1);
  add_alternatives(&Inspection::across, Inspection::kAcross,
                   {"All the polarisations of this window, side by side",
                    "All the spectral windows of this polarisation, on one frequency axis"});
  add_alternatives(&Inspection::shows, Inspection::kShows,
                   {"The data, with their labels", "What is left after a fit of the sky"});
  add_patch_controls();
  add_channel_choice();
  add_comparison_controls();
  auto* buttons = new QHBoxLayout(buttons_);
  buttons->setContentsMargins(6, 0, 0, 0);
  buttons->setSpacing(2);
  row_->addWidget(buttons_);
  show_subject();

  connect(tabs_, &QTabBar::currentChanged, this, [this](int index) {
    workspace_.change_request(
        [&](FrameRequest& request) { request.subject.page = static_cast<Page>(index); });
  });
  connect(&workspace, &Workspace::subject_changed, this, &PageBar::show_subject);
}

void PageBar::add_for(std::vector<Page> pages, QWidget* control) {
  control->setFocusPolicy(Qt::TabFocus);
  row_->addWidget(control);
  controls_.emplace_back(control, std::move(pages));
}

template <class Enum>
void PageBar::add_alternatives(Enum Inspection::* member, std::span<const char* const> words,
                               const QStringList& tips) {
  auto* pair = new QWidget;
  auto* row = new QHBoxLayout(pair);
  row->setContentsMargins(6, 0, 0, 0);
  row->setSpacing(1);
  for (int index = 0; index < std::ssize(words); ++index) {
    QToolButton* button = make_flat_button(QString("inspect ") + words[index], nullptr,
                                           capitalised(words[index]), tips[index]);
    button->setAutoRaise(false);
    button->setCheckable(true);
    button->setAutoExclusive(true);
    button->setChecked(index == 0);
    button->setFocusPolicy(Qt::TabFocus);
    connect(button, &QToolButton::clicked, this, [=, this] {
      workspace_.change_request([&](FrameRequest& request) {
        request.subject.inspection.*member = static_cast<Enum>(index);
      });
    });
    row->addWidget(button);
  }
  add_for({Page::inspect}, pair);
}

void PageBar::add_patch_controls() {
  for (const int by : {-1, 1}) {
    QToolButton* button =
        by < 0 ? make_flat_button("previous patch", "previous", {}, "Previous (Page Up)")
               : make_flat_button("next patch", "next", {}, "Next (Page Down)");
    connect(button, &QToolButton::clicked, this, [=, this] { step(by); });
    add_for({Page::channels, Page::augmentations, Page::patches}, button);
  }
  auto* order = new QComboBox;
  order->setObjectName("order");
  order->addItems({"as exported", "by RFI share"});
  connect(order, &QComboBox::currentIndexChanged, this, [this](int index) {
    workspace_.change_request(
        [&](FrameRequest& request) { request.subject.gallery_page = {index == 1}; });
  });
  add_for({Page::patches}, order);
}

void PageBar::add_channel_choice() {
  auto* box = new QComboBox;
  box->setObjectName("channel");
  box->setToolTip("The image channel to show");
  box->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  connect(box, &QComboBox::textActivated, this, [this](const QString& text) {
    workspace_.change_request([&](FrameRequest& request) {
      Display& display = request.subject.display;
      display.channel = text.toStdString();
      display.composite = display.composite && request.subject.page != Page::patches;
    });
  });
  connect(&workspace_, &Workspace::frame_ready, box,
          [box, listed = std::vector<std::string>()](const Frame& frame) mutable {
            if (std::exchange(listed, frame.channels) != frame.channels) {
              box->clear();
              for (const std::string& title : listed) box->addItem(qt(title));
            }
            box->setCurrentIndex(frame.chosen_channel());
          });
  add_for({Page::patches, Page::compare}, box);
}

void PageBar::add_comparison_controls() {
  pin_ = make_flat_button("Pin as A", nullptr, "Pin as A",
                          "Keeps the present pipeline as A. B is the one that you go on tuning.");
  blink_ = make_flat_button("Blink", nullptr, "Blink", "Shows A and B in turn, in one pane");
  blink_->setCheckable(true);
  blinker_.setInterval(600);
  for (QToolButton* button : {pin_, blink_}) {
    button->setAutoRaise(false);
    add_for({Page::compare}, button);
  }
  connect(pin_, &QToolButton::clicked, this, [this] {
    workspace_.change_request(
        [](FrameRequest& request) { request.subject.pinned = request.subject.pipeline; });
  });
  connect(blink_, &QToolButton::toggled, this, &PageBar::set_blinking);
  connect(&blinker_, &QTimer::timeout, this, [this] {
    if (workspace_.busy()) return;
    workspace_.change_request(
        [](FrameRequest& request) { request.hidden = 1 - request.hidden.value_or(0); });
  });
  connect(&workspace_, &Workspace::failed, blink_, [this] { blink_->setChecked(false); });
}

void PageBar::add_buttons(const QList<QAction*>& actions) {
  for (QAction* action : actions) {
    if (action->icon().isNull()) continue;
    QToolButton* button = make_action_button(*action, Qt::ToolButtonIconOnly);
    button->setFocusPolicy(Qt::TabFocus);
    connect(action, &QAction::visibleChanged, button, [=, this] {
      button->setVisible(action->isVisible());
      make_room_for_tabs();
    });
    buttons_->layout()->addWidget(button);
  }
}

void PageBar::make_room_for_tabs() {
  const int needed = row_->sizeHint().width() +
                     (buttons_->isHidden() ? buttons_->sizeHint().width() + row_->spacing() : 0);
  buttons_->setVisible(width() >= needed);
}

void PageBar::show_subject() {
  const FrameSubject& subject = workspace_.subject();
  tabs_->setCurrentIndex(static_cast<int>(subject.page));
  for (const auto& [control, pages] : controls_)
    control->setVisible(std::ranges::count(pages, subject.page) > 0);
  pin_->setEnabled(subject.pinned != subject.pipeline);
  if (subject.page != Page::compare) blink_->setChecked(false);
  make_room_for_tabs();
}

void PageBar::set_blinking(bool on) {
  on ? blinker_.start() : blinker_.stop();
  workspace_.change_request(
      [&](FrameRequest& request) { request.hidden = on ? std::optional(0) : std::nullopt; });
}

void PageBar::show_frame(const Frame& frame) {
  const FrameSubject& subject = frame.subject;
  patches_ = frame.patches;
  thumbnails_ = frame.thumbnails ? static_cast<int>(frame.thumbnails->size()) : 0;
  chosen_ = frame.thumbnails ? frame.first_thumbnail : frame.chosen_patch().value_or(0);

  std::string text = subject.until ? "after " + subject.pipeline.stages[*subject.until].name
                                   : describe(frame.plan.layouts.front());
  text += fmt::format(" · {}patch {} of {}", frame.one_patch ? "room only for " : "", chosen_ + 1,
                      patches_.size());
  if (frame.thumbnails)
    text = fmt::format("{}–{} of {}", chosen_ + 1,
                       std::min(chosen_ + GalleryPage::kThumbnails, thumbnails_), thumbnails_);
  if (patches_.empty() && !subject.dataset) text = "no patch";
  if (subject.page == Page::compare)
    text = subject.pinned == subject.pipeline ? "A is pinned; now tune B" : "";
  if (subject.page == Page::overview) text = "A click goes to the place";
  if (subject.page == Page::inspect) text.clear();
  if (subject.page == Page::network)
    text = subject.network ? describe(frame.plan.layouts.front()) : "";
  patch_->setText(qt(text));
}

void PageBar::step(int by) {
  workspace_.change_request([&](FrameRequest& request) {
    const auto count = static_cast<int>(patches_.size());
    if (thumbnails_ > 0) {
      const int first = chosen_ + by * GalleryPage::kThumbnails;
      if (first >= 0 && first < thumbnails_) request.subject.gallery_page.first = first;
    } else if (count > 0) {
      request.subject.focus = patches_[(chosen_ + by + count) % count].corner;
    }
  });
}

}  // namespace rfiscope::gui
