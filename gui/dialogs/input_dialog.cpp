#include "gui/dialogs/input_dialog.h"

#include <QDialogButtonBox>
#include <QFileDialog>
#include <QPushButton>

#include "core/text.h"
#include "gui/dialogs/selection_offers.h"
#include "gui/text.h"
#include "gui/theme.h"
#include "observation/selection/filter.h"

namespace rfiscope::gui {

InputDialog::InputDialog(Input input, const QString& title, QWidget* parent)
    : QDialog(parent), input_(std::move(input)) {
  setWindowTitle(title);
  setMinimumWidth(fontMetrics().horizontalAdvance('0') * 64);
}

InputDialog::InputDialog(const Observation& observation, QWidget* parent)
    : InputDialog(observation.input(), "Select data", parent) {
  const Catalogue& file = *observation.files().front();
  if (!file.columns.empty()) {
    std::vector<std::pair<std::string, std::string>> columns;
    columns.reserve(file.columns.size());
    for (const std::string& column : file.columns) columns.emplace_back(column, column);
    // People flag these residuals after calibration.
    const auto has = [&](const std::string& name) {
      return std::ranges::count(file.columns, name) > 0;
    };
    for (const std::string data : {"CORRECTED_DATA", "DATA"}) {
      const std::string difference = data + "-MODEL_DATA";
      if (has(data) && has("MODEL_DATA") && !has(difference))
        columns.emplace_back(difference, difference);
    }
    add_choice("Column", "--column", columns, input_.format.column);
  }
  if (!file.times_jd.known()) add_axes();
  add_selection(observation.files());
  add_labels();
  if (input_.files.size() > 1) {
    auto* join = new QCheckBox("Join the files along time");
    join->setObjectName("join");
    join->setChecked(!input_.separate);
    connect(join, &QCheckBox::toggled, this, [this](bool on) { input_.separate = !on; });
    form_->addRow("", join);
  }
  add_buttons();
}

InputDialog::InputDialog(Input input, const std::vector<ArrayUnnamed::Offer>& offers,
                         QWidget* parent)
    : InputDialog(std::move(input), "Choose an array", parent) {
  std::vector<std::pair<std::string, std::string>> arrays;
  arrays.reserve(offers.size() + 1);
  for (const auto& [path, shape] : offers) arrays.emplace_back(path + "  " + text_of(shape), path);
  add_choice("Data", "--dataset", arrays, input_.format.dataset);
  arrays.emplace(arrays.begin(), "none", "");
  add_choice("Labels", "--label-dataset", arrays, input_.format.label_dataset);
  add_axes();
  add_buttons();
}

QLineEdit* InputDialog::add_text(const QString& title, const QString& name, const QString& hint,
                                 std::string& target) {
  auto* box = new QLineEdit(qt(target));
  box->setObjectName(name);
  box->setPlaceholderText(hint);
  connect(box, &QLineEdit::textChanged, this,
          [&target](const QString& text) { target = trimmed(text.toStdString()); });
  form_->addRow(title, box);
  return box;
}

void InputDialog::add_choice(const QString& title, const QString& name,
                             const std::vector<std::pair<std::string, std::string>>& entries,
                             std::string& target) {
  auto* box = new QComboBox;
  box->setObjectName(name);
  for (const auto& entry : entries) box->addItem(qt(entry.first));
  target = entries.front().second;
  connect(box, &QComboBox::currentIndexChanged, this,
          [&target, entries](int index) { target = entries.at(index).second; });
  form_->addRow(title, box);
}

void InputDialog::add_axes() {
  add_text("Axes", "--axes", "…, channel, time", input_.format.axes)
      ->setToolTip("A name for each axis, such as: n, time, channel, pol");
  auto* cube = new QCheckBox("Take three axes as one cube");
  cube->setObjectName("--cube");
  cube->setChecked(input_.format.cube);
  connect(cube, &QCheckBox::toggled, this, [this](bool on) { input_.format.cube = on; });
  form_->addRow("", cube);
}

void InputDialog::add_selection(std::span<const Catalogue* const> files) {
  const Catalogue& file = *files.front();
  constexpr std::array kByAntenna{&Selection::baseline, &Selection::antenna,
                                  &Selection::exclude_baseline, &Selection::exclude_antenna};
  const bool has_antennas = file.tracks.front().baseline.known();
  for (const SelectionOption& option : kSelectionOptions) {
    const bool useless =
        (std::ranges::count(kByAntenna, option.text) > 0 && !has_antennas) ||
        (option.text == &Selection::stokes && file.bands.front().pols.size() < 2) ||
        (option.text == &Selection::scan && file.scans.empty()) ||
        (option.text == &Selection::field && file.fields.empty());
    std::string& text = input_.selection.*option.text;
    if (useless && text.empty()) continue;
    QLineEdit* box = add_text(option.title, option.name, {}, text);
    box->setToolTip(option.help);
    offer_choices(*box, option, files);
  }
  if (!has_antennas) return;
  auto* correlations = new QComboBox;
  correlations->setObjectName("correlations");
  correlations->addItems({"all", "only autocorrelations", "no autocorrelations"});
  correlations->setCurrentIndex(static_cast<int>(input_.selection.correlations));
  connect(correlations, &QComboBox::currentIndexChanged, this, [this](int index) {
    input_.selection.correlations = static_cast<Selection::Correlations>(index);
  });
  form_->addRow("Correlations", correlations);
}

void InputDialog::add_labels() {
  auto* names = new QLineEdit;
  names->setReadOnly(true);
  names->setPlaceholderText("the files' own flags");
  auto* browse = new QPushButton("Choose…");
  auto* clear = new QPushButton("Clear");
  const auto show = [=, this] {
    QStringList list;
    for (const Path& path : input_.labels) list << qt(path.filename().string());
    names->setText(list.join(", "));
    clear->setEnabled(!list.empty());
  };
  connect(browse, &QPushButton::clicked, this, [=, this] {
    const QStringList paths = QFileDialog::getOpenFileNames(
        this, "Take labels from UVFlag, calfits, calh5 or .npy files");
    if (!paths.empty()) input_.labels.clear();
    for (const QString& path : paths) input_.labels.emplace_back(path.toStdString());
    show();
  });
  connect(clear, &QPushButton::clicked, this, [=, this] {
    input_.labels.clear();
    show();
  });
  show();
  auto* row = new QHBoxLayout;
  for (QWidget* widget : std::array<QWidget*, 3>{names, browse, clear}) row->addWidget(widget);
  form_->addRow("Labels", row);
}

void InputDialog::add_buttons() {
  problem_->setObjectName("problem");
  problem_->setTextFormat(Qt::PlainText);
  problem_->setWordWrap(true);
  QPalette coloured;
  coloured.setColor(QPalette::WindowText, error_colour(palette()));
  problem_->setPalette(coloured);
  form_->addRow(problem_);
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Open | QDialogButtonBox::Cancel);
  form_->addRow(buttons);
  buttons->button(QDialogButtonBox::Open)->setDefault(true);
  connect(buttons, &QDialogButtonBox::accepted, this, &InputDialog::accept);
  connect(buttons, &QDialogButtonBox::rejected, this, &InputDialog::reject);
}

void InputDialog::accept() {
  try {
    const Filter typed_correctly(input_.selection);
    QDialog::accept();
  } catch (const std::exception& problem) {
    problem_->setText(problem.what());
    problem_->setMinimumHeight(problem_->heightForWidth(problem_->width()));
  }
}

}  // namespace rfiscope::gui
