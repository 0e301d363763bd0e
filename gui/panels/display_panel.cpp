#include "gui/panels/display_panel.h"

#include <QCheckBox>
#include <QPushButton>
#include <QSlider>

#include "gui/widgets/controls.h"
#include "gui/widgets/icons.h"

namespace rfiscope::gui {

DisplayPanel::DisplayPanel(Workspace& workspace, const QList<QAction*>& switches)
    : workspace_(workspace) {
  form_->addRow(make_heading("Colours"));
  add_choice("input", "Input as", "What the panes of the input show of it", Display::kParts,
             &Display::part);
  add_choice("colours", "Colour map", "Phases and differences keep their own", Display::kColours,
             &Display::colours);
  add_choice("limits", "Limits",
             "How the colour bars' ends are found: auto is the 1st and the 99.9th percentile",
             Display::kCuts, &Display::cut);
  auto* refit = new QPushButton(icon_named("autoscale"), "Autoscale");
  refit->setToolTip("Sets the colour bars to suit what is shown (Ctrl+L)");
  connect(refit, &QPushButton::clicked, &workspace, &Workspace::refit_limits);
  form_->addRow("", refit);
  add_opacity();
  add_downsampling();
  form_->addRow(make_heading("On this page"));
  for (QAction* action : switches) add_switch(*action);
  QLabel* note = make_paragraph({}, QPalette::PlaceholderText);
  note->setText(
      "Nothing here changes an export. A drag with the right button changes a pane's contrast.");
  form_->addRow(note);
}

void DisplayPanel::change(const std::function<void(Display&)>& edit) {
  workspace_.change_request([&](FrameRequest& request) { edit(request.subject.display); });
}

QComboBox* DisplayPanel::add_combo_box(const QString& name, const QString& title,
                                       const QString& tip, const QStringList& entries) {
  auto* box = new QComboBox;
  box->setObjectName(name);
  box->setToolTip(tip);
  box->addItems(entries);
  form_->addRow(title, box);
  return box;
}

template <class Enum>
void DisplayPanel::add_choice(const QString& name, const QString& title, const QString& tip,
                              std::span<const char* const> words, Enum Display::* member) {
  QComboBox* box = add_combo_box(name, title, tip, {words.begin(), words.end()});
  connect(box, &QComboBox::activated, this, [=, this](int index) {
    change([&](Display& display) { display.*member = static_cast<Enum>(index); });
  });
  connect(&workspace_, &Workspace::subject_changed, box, [=, this] {
    box->setCurrentIndex(static_cast<int>(workspace_.subject().display.*member));
  });
}

void DisplayPanel::add_opacity() {
  auto* slider = new QSlider(Qt::Horizontal);
  slider->setObjectName("opacity");
  slider->setToolTip("How opaque the labels are");
  slider->setRange(0, 100);
  slider->setValue(Display::kUsualOpacity);
  connect(slider, &QSlider::valueChanged, this,
          [this](int percent) { change([&](Display& display) { display.opacity = percent; }); });
  connect(&workspace_, &Workspace::subject_changed, slider,
          [=, this] { slider->setValue(workspace_.subject().display.opacity); });
  form_->addRow("Labels", slider);
}

void DisplayPanel::add_downsampling() {
  const QComboBox* box =
      add_combo_box("shrink", "Zoomed out", "What a pixel shows of the samples that it covers",
                    {"what suits the data", "the maximum", "the mean"});
  connect(box, &QComboBox::activated, this, [this](int index) {
    change([&](Display& display) {
      display.downsampling =
          index == 0 ? std::nullopt : std::optional(static_cast<Downsampling>(index - 1));
    });
  });
}

void DisplayPanel::add_switch(QAction& action) {
  auto* box = new QCheckBox(action.iconText());
  box->setToolTip(action.toolTip());
  connect(box, &QCheckBox::clicked, &action, &QAction::trigger);
  connect(&action, &QAction::changed, box, [box, &action] {
    box->setChecked(action.isChecked());
    box->setEnabled(action.isVisible());
  });
  form_->addRow(box);
}

}  // namespace rfiscope::gui
