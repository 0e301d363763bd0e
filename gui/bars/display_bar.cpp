#include "gui/bars/display_bar.h"

#include <QActionGroup>
#include <QLabel>
#include <QSlider>

#include <algorithm>

#include "gui/text.h"

namespace rfiscope::gui {

DisplayBar::DisplayBar(Workspace& workspace) : workspace_(workspace) {
  using enum Page;
  auto* title = new QLabel(" Display only ");
  title->setForegroundRole(QPalette::PlaceholderText);
  title->setToolTip(
      "Nothing in this bar changes an export. A drag with the right button changes a pane's "
      "contrast.");
  addWidget(title);
  show_only_on(add_choice("input", "What the first pane shows of the input", Display::kParts,
                          &Display::part),
               {channels});
  add_channel_choice();
  add_choice("colours", "The colour map", Display::kColours, &Display::colours);
  add_choice("limits",
             "How the colour bars' ends are found: auto is the 1st and the 99.9th percentile",
             Display::kCuts, &Display::cut);
  QAction* refit = addAction("&Autoscale the colours", QKeySequence("Ctrl+L"), &workspace,
                             &Workspace::refit_limits);
  refit->setIconText("Autoscale");
  refit->setToolTip("Sets the colour bars to suit what is shown (Ctrl+L)");
  switches_ << refit;
  add_opacity();
  show_only_on(add_switch("&RGB", "Alt+R", "The first three channels as red, green and blue",
                          &Display::composite),
               {channels, patches});
  show_only_on(add_switch("&Grid", "Alt+G", "The patches' edges", &Display::grid),
               {channels, compare});
  show_only_on(add_switch("&Bands", "Alt+B", "The bands of known transmitters", &Display::bands),
               {channels, patches, compare, overview});
  show_only_on(add_switch("&Plots", "Alt+O",
                          "The spectrum and the time profile of the pane under the cursor",
                          &Display::profiles),
               {channels, compare});
  add_switch("Resid&ual", "Alt+U", "The input without the sky", &Display::residual);
  add_switch("&Histograms", "Alt+I", "A histogram of each channel", &Display::histograms);
  add_switch("&Swap time and frequency", "Ctrl+T", "", &Display::swapped);
  for (QAction* action : switches_.last(3)) removeAction(action);

  connect(&workspace, &Workspace::subject_changed, this, [this] {
    for (const auto& refresh : refreshers_) refresh(workspace_.subject());
  });
}

void DisplayBar::change(const std::function<void(Display&)>& edit) {
  workspace_.change_request([&](FrameRequest& request) { edit(request.subject.display); });
}

void DisplayBar::show_only_on(QAction* action, std::vector<Page> pages) {
  refreshers_.emplace_back([action, pages = std::move(pages)](const FrameSubject& subject) {
    action->setVisible(std::ranges::count(pages, subject.page) > 0);
  });
}

template <class Enum>
QAction* DisplayBar::add_choice(const QString& name, const QString& tip,
                                std::span<const char* const> words, Enum Display::* member) {
  auto* box = new QComboBox;
  box->setObjectName(name);
  box->setToolTip(tip);
  box->setFocusPolicy(Qt::TabFocus);
  for (const QString word : words) box->addItem(word == "auto" ? "auto " + name : word);
  connect(box, &QComboBox::activated, this, [=, this](int index) {
    change([&](Display& display) { display.*member = static_cast<Enum>(index); });
  });
  refreshers_.emplace_back([=](const FrameSubject& subject) {
    box->setCurrentIndex(static_cast<int>(subject.display.*member));
  });
  return addWidget(box);
}

void DisplayBar::add_channel_choice() {
  auto* box = new QComboBox;
  box->setObjectName("channel");
  box->setToolTip("The channel to show");
  box->setFocusPolicy(Qt::TabFocus);
  box->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  connect(box, &QComboBox::textActivated, this, [this](const QString& text) {
    change([&](Display& display) {
      display.channel = text.toStdString();
      display.composite = display.composite && workspace_.subject().page != Page::patches;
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
  show_only_on(addWidget(box), {Page::patches, Page::compare});
}

void DisplayBar::add_opacity() {
  auto* slider = new QSlider(Qt::Horizontal);
  slider->setObjectName("opacity");
  slider->setToolTip("How opaque the labels are");
  slider->setFocusPolicy(Qt::TabFocus);
  slider->setRange(0, 100);
  slider->setValue(Display::kUsualOpacity);
  slider->setFixedWidth(fontMetrics().horizontalAdvance('0') * 8);
  connect(slider, &QSlider::valueChanged, this,
          [this](int percent) { change([&](Display& display) { display.opacity = percent; }); });
  refreshers_.emplace_back(
      [=](const FrameSubject& subject) { slider->setValue(subject.display.opacity); });
  addSeparator();
  addWidget(new QLabel("labels "));
  addWidget(slider);
  addSeparator();
}

QAction* DisplayBar::add_switch(const QString& text, const QString& keys, const QString& tip,
                                bool Display::* member) {
  QAction* action = addAction(text, QKeySequence(keys), this, [=, this](bool on) {
    change([&](Display& display) { display.*member = on; });
  });
  action->setCheckable(true);
  action->setToolTip(tip + " (" + keys + ")");
  widgetForAction(action)->setObjectName(action->iconText());
  refreshers_.emplace_back(
      [=](const FrameSubject& subject) { action->setChecked(subject.display.*member); });
  switches_ << action;
  return action;
}

void DisplayBar::add_to(QMenu& menu) {
  menu.addActions(switches_);
  add_downsampling_menu(menu);
}

void DisplayBar::add_downsampling_menu(QMenu& view_menu) {
  QMenu& menu = *view_menu.addMenu("Show samples that share a pi&xel by");
  auto* group = new QActionGroup(&menu);
  const auto add = [&](const char* text, std::optional<Downsampling> downsampling) {
    QAction* action = menu.addAction(text, this, [=, this] {
      change([&](Display& display) { display.downsampling = downsampling; });
    });
    group->addAction(action)->setCheckable(true);
    action->setChecked(!downsampling);
  };
  add("&What suits the data", std::nullopt);
  add("Their ma&ximum", Downsampling::maximum);
  add("Their &mean", Downsampling::mean);
}

}  // namespace rfiscope::gui
