#include "gui/panels/parameter_editor.h"

#include <fmt/ranges.h>

#include <QCheckBox>
#include <QComboBox>
#include <QLabel>
#include <QMenu>
#include <QPushButton>

#include "config/values.h"
#include "core/error.h"
#include "core/text.h"
#include "gui/panels/number_rows.h"
#include "gui/panels/stage_words.h"
#include "gui/text.h"
#include "gui/widgets/controls.h"

namespace rfiscope::gui {
namespace {

using Type = Parameter::Type;
using Arity = Parameter::Arity;

constexpr int kMostListedIntegers = 4;

QString joined(const std::vector<std::string>& words) {
  return qt(fmt::format("{}", fmt::join(words, ", ")));
}

}  // namespace

ParameterEditor::ParameterEditor(const Parameter& parameter, QString path)
    : parameter_(parameter), path_(std::move(path)), value_(parameter.initial) {
  const QString key = parameter.key.empty() ? "" : "<code>" + qt(parameter.key) + "</code>: ";
  setToolTip("<p>" + key + qt(parameter.help).toHtmlEscaped() + "</p>");
  grid_->setContentsMargins({});
  grid_->setVerticalSpacing(3);
  grid_->setColumnMinimumWidth(0, label_width(*this));
  grid_->setColumnStretch(1, 1);

  const bool few = parameter.type == Type::integer && parameter.range.width() < kMostListedIntegers;
  if (parameter.type == Type::flag) {
    add_flag();
  } else if (parameter.is_subset() && parameter.type != Type::label) {
    add_subset();
  } else if (parameter.type == Type::choice || few) {
    add_choice();
  } else if (parameter.arity == Arity::list) {
    add_typed_list();
  } else {
    if (parameter.allows_auto()) add_automatic();
    add_numbers();
  }
}

void ParameterEditor::display(const Value& value, const StageInput& input) {
  value_ = value;
  input_ = input;
  for (const auto& refresh : refreshers_) refresh();
}

std::vector<std::string> ParameterEditor::words() const {
  return words_of(parameter_, value_);
}

std::vector<std::string> ParameterEditor::members() const {
  std::vector<std::string> all = parameter_.choices;
  for (int i = 0; parameter_.numeric() && i <= parameter_.range.width(); ++i) {
    all.push_back(fmt::to_string(parameter_.range.low + i));
  }
  const int first = input_.layout.first_axis();
  for (int axis = first; parameter_.type == Type::axis && axis < 3; ++axis) {
    all.push_back(input_.turned ? fmt::to_string(axis - first) : input_.axes[axis].label);
  }
  return all;
}

/// Returns the chosen words, with axis indices replaced by their names in `members()`.
std::vector<std::string> ParameterEditor::chosen_members() const {
  const std::vector<std::string> all = members();
  std::vector<std::string> chosen = words();
  for (std::string& word : chosen) {
    const auto index = static_cast<int>(parse_number(word).value_or(INT_MAX));
    if (parameter_.type == Type::axis && index >= -std::ssize(all) && index < std::ssize(all))
      word = all[index < 0 ? index + std::ssize(all) : index];
  }
  return chosen;
}

/// Returns the value expanded to a number and a maximum for each part.
Value ParameterEditor::in_full() const {
  Value full = value_;
  if (full.maxima.empty()) full.maxima = full.numbers;
  for (std::vector<double>* ends : {&full.numbers, &full.maxima}) {
    if (parameter_.arity != Arity::per_axis) break;
    ends->insert(ends->begin(), 3 - ends->size(),
                 ends->size() == 1 ? ends->front() : parameter_.neutral);
  }
  return full;
}

void ParameterEditor::submit(const std::vector<std::string>& words) {
  try {
    const Value value = parse_value(parameter_, words);
    display(value, input_);
    emit edited(value);
  } catch (const Error& problem) {
    display(value_, input_);
    emit refused(path_ + " " + problem.what());
  }
}

void ParameterEditor::add_row(const QString& label, QWidget* control) {
  const int row = grid_->rowCount();
  control->setObjectName(path_);
  control->setAccessibleName(label);
  grid_->addWidget(new QLabel(label), row, 0);
  grid_->addWidget(control, row, 1);
}

void ParameterEditor::add_flag() {
  auto* box = new QCheckBox(qt(parameter_.title));
  box->setObjectName(path_);
  grid_->addWidget(box, 0, 0, 1, 2);
  connect(box, &QCheckBox::clicked, this, [this](bool on) { submit({on ? "true" : "false"}); });
  refreshers_.emplace_back([=, this] { box->setChecked(value_.numbers.front() != 0); });
}

void ParameterEditor::add_choice() {
  auto* box = new QComboBox;
  ignore_passing_wheel(*box);
  box->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  if (parameter_.allows_auto()) box->addItem("auto", "auto");
  for (const std::string& member : members())
    box->addItem(choice_title(parameter_, member), qt(member));
  add_row(qt(parameter_.title), box);
  connect(box, &QComboBox::activated, this,
          [=, this] { submit({box->currentData().toString().toStdString()}); });
  refreshers_.emplace_back([=, this] { box->setCurrentIndex(box->findData(qt(words().front()))); });
}

/// Members keep the order in which they were ticked.
void ParameterEditor::add_subset() {
  auto* button = new QPushButton;
  button->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  button->setMenu(new QMenu(button));
  button->setObjectName(path_);
  button->setAccessibleName(qt(parameter_.title));
  // The list of members may be long, so it gets a row to itself.
  grid_->addWidget(new QLabel(qt(parameter_.title)), 0, 0);
  grid_->addWidget(button, 1, 0, 1, 2);
  connect(button->menu(), &QMenu::aboutToShow, this, [=, this] {
    const std::vector<std::string> chosen = chosen_members();
    std::vector<std::string> offered = members();
    std::ranges::copy_if(chosen, std::back_inserter(offered), [all = offered](const auto& word) {
      return std::ranges::count(all, word) == 0;
    });
    button->menu()->clear();
    for (const std::string& member : offered) {
      std::vector<std::string> changed = chosen;
      if (std::erase(changed, member) == 0) changed.push_back(member);
      if (parameter_.is_plane && changed.size() > 2) changed.erase(changed.begin());
      QAction* action = button->menu()->addAction(choice_title(parameter_, member), this,
                                                  [=, this] { submit(changed); });
      action->setCheckable(true);
      action->setChecked(std::ranges::count(chosen, member) > 0);
    }
  });
  refreshers_.emplace_back([=, this] {
    QStringList titles;
    for (const std::string& member : chosen_members()) titles << choice_title(parameter_, member);
    const int room = 2 * grid_->columnMinimumWidth(0) + 2 * fontMetrics().height();
    button->setText(fontMetrics().elidedText(titles.join(", "), Qt::ElideRight, room));
  });
}

void ParameterEditor::add_typed_list() {
  auto* box = new QLineEdit;
  add_row(qt(parameter_.title), box);
  if (parameter_.type == Type::band) box->setPlaceholderText("such as 137-138, GNSS");
  on_typed(*box, [this](QString text) {
    text.remove('[').remove(']');
    submit(text.isEmpty() ? std::vector<std::string>() : split(text.toStdString(), ','));
  });
  refreshers_.emplace_back([=, this] { display_text(*box, joined(words())); });
}

void ParameterEditor::add_automatic() {
  auto* box = new QCheckBox("auto");
  add_row(qt(parameter_.title), box);
  connect(box, &QCheckBox::clicked, this, [this](bool on) {
    const auto start = [&](int length) {
      const bool centres = parameter_.slider == Parameter::Slider::within_image;
      return fmt::to_string(centres ? (length - 1) / 2.0 : 64);
    };
    std::vector<std::string> numbers{start(input_.layout.shape.rows),
                                     start(input_.layout.shape.cols)};
    numbers.resize(parameter_.arity == Arity::pair ? 2 : 1);
    submit(on ? std::vector<std::string>{"auto"} : numbers);
  });
  refreshers_.emplace_back([=, this] { box->setChecked(value_.numbers.empty()); });
}

void ParameterEditor::add_numbers() {
  const int parts = parameter_.has_parts() ? static_cast<int>(parameter_.parts.size()) : 1;
  for (int part = 0; part < parts; ++part) {
    const int axis = 3 - parts + part;
    QString name = path_;
    QString label = qt(parameter_.title);
    if (parts > 1) {
      name += axis == kSliceAxis ? ".slices" : "." + QString::number(axis - kRowAxis);
      label += ", " + qt(parameter_.parts[part]);
    } else if (!parameter_.unit.empty()) {
      label += " (" + qt(parameter_.unit) + ")";
    }
    auto* rows = new NumberRows(parameter_, name, label, *grid_);
    connect(rows, &NumberRows::entered, this, [=, this](const QString& typed) {
      std::vector<std::string> numbers = words_of(parameter_, in_full());
      numbers.at(part) = typed.toStdString();
      if (parts > input_.layout.rank()) numbers.erase(numbers.begin());
      submit(numbers);
    });
    refreshers_.emplace_back([=, this] {
      const Value full = in_full();
      const bool shown = !full.numbers.empty() && axis >= input_.layout.first_axis();
      rows->display(
          shown ? std::optional(Range{full.numbers[part], full.maxima[part]}) : std::nullopt,
          input_.layout.extents()[axis]);
    });
  }
}

}  // namespace rfiscope::gui
