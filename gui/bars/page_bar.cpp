#include "gui/bars/page_bar.h"

#include <QHBoxLayout>

#include "gui/text.h"

namespace rfiscope::gui {

PageBar::PageBar(Workspace& workspace) : workspace_(workspace) {
  tabs_->setObjectName("pages");
  for (const char* page : kPages) tabs_->addTab(capitalised(page));
  tabs_->setDocumentMode(true);
  tabs_->setDrawBase(false);
  tabs_->setExpanding(false);
  tabs_->setUsesScrollButtons(false);
  tabs_->setFocusPolicy(Qt::NoFocus);
  patch_->setObjectName("patch");
  patch_->setTextFormat(Qt::PlainText);
  patch_->setForegroundRole(QPalette::PlaceholderText);
  patch_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
  patch_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  order_->setObjectName("order");
  order_->addItems({"as exported", "by RFI share"});

  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(0, 0, 4, 0);
  row->setSpacing(4);
  row->addWidget(tabs_);
  row->addWidget(patch_, 1);
  row->addWidget(order_);
  steppers_ = {add_button("previous patch", "Previous (Page Up)"),
               add_button("next patch", "Next (Page Down)")};
  for (const int by : {-1, 1}) {
    QToolButton* button = steppers_.at(by < 0 ? 0 : 1);
    button->setArrowType(by < 0 ? Qt::LeftArrow : Qt::RightArrow);
    connect(button, &QToolButton::clicked, this, [=, this] { step(by); });
  }
  pin_ = add_button("Pin as A",
                    "Keeps the present pipeline as A. B is the one that you go on tuning.");
  blink_ = add_button("Blink", "Shows A and B in turn, in one pane");
  blink_->setCheckable(true);
  blinker_.setInterval(600);

  connect(tabs_, &QTabBar::currentChanged, this, [this](int index) {
    workspace_.change_request(
        [&](FrameRequest& request) { request.subject.page = static_cast<Page>(index); });
  });
  connect(order_, &QComboBox::currentIndexChanged, this, [this](int index) {
    workspace_.change_request(
        [&](FrameRequest& request) { request.subject.gallery_page = {index == 1}; });
  });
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
  connect(&workspace, &Workspace::failed, blink_, [this] { blink_->setChecked(false); });
  connect(&workspace, &Workspace::subject_changed, this, &PageBar::show_subject);
  show_subject();
}

QToolButton* PageBar::add_button(const QString& name, const QString& tip) {
  auto* button = new QToolButton;
  button->setObjectName(name);
  button->setText(name);
  button->setToolTip(tip);
  button->setAutoRaise(true);
  layout()->addWidget(button);
  return button;
}

void PageBar::show_subject() {
  const FrameSubject& subject = workspace_.subject();
  const Page page = subject.page;
  tabs_->setCurrentIndex(static_cast<int>(page));
  order_->setVisible(page == Page::patches);
  for (QToolButton* button : steppers_)
    button->setVisible(page != Page::compare && page != Page::overview);
  for (QToolButton* button : {pin_, blink_}) button->setVisible(page == Page::compare);
  pin_->setEnabled(subject.pinned != subject.pipeline);
  if (page != Page::compare) blink_->setChecked(false);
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
