#include "gui/panel/parameter_editor.h"

#include <fmt/format.h>

#include <QCheckBox>
#include <QComboBox>
#include <QLabel>
#include <QMenu>
#include <QPushButton>

#include "config/values.h"
#include "core/error.h"
#include "core/text.h"
#include "gui/panel/number_editor.h"
#include "gui/text.h"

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
  setToolTip("<p>" + qt(parameter.help).toHtmlEscaped() + "</p>");
  grid_->setContentsMargins({});
  grid_->setVerticalSpacing(3);
  grid_->setColumnMinimumWidth(0, fontMetrics().horizontalAdvance("center, channel "));
  grid_->setColumnStretch(1, 1);

  const bool few = parameter.type == Type::integer && parameter.range.width() < kMostListedIntegers;
  if (parameter.type == Type::flag) {
    add_flag();
  } else if (parameter.is_subset()) {
    add_subset();
  } else if (parameter.type == Type::choice || few) {
    add_choice();
  } else if (parameter.arity == Arity::list) {
    add_number_list();
  } else {
    if (parameter.allows_auto()) add_automatic();
    add_numbers();
  }
}

void ParameterEditor::display(const Value& value, Shape image) {
  value_ = value;
  image_ = image;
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
  return all;
}

void ParameterEditor::submit(const std::vector<std::string>& words) {
  try {
    const Value value = parse_value(parameter_, words);
    display(value, image_);
    emit edited(value);
  } catch (const Error& problem) {
    display(value_, image_);
    emit refused(path_ + " " + problem.what());
  }
}

QWidget* ParameterEditor::add_row(const QString& label, QWidget* control) {
  const int row = grid_->count() / 2;
  auto* text = new QLabel(label);
  if (qobject_cast<NumberEditor*>(control) == nullptr) control->setObjectName(path_);
  control->setAccessibleName(label);
  grid_->addWidget(text, row, 0);
  grid_->addWidget(control, row, 1);
  return text;
}

void ParameterEditor::add_flag() {
  auto* box = new QCheckBox;
  add_row(qt(parameter_.key), box);
  connect(box, &QCheckBox::clicked, this, [this](bool on) { submit({on ? "true" : "false"}); });
  refreshers_.emplace_back([=, this] { box->setChecked(value_.numbers.front() != 0); });
}

void ParameterEditor::add_choice() {
  auto* box = new QComboBox;
  ignore_passing_wheel(*box);
  for (const std::string& member : members()) box->addItem(qt(member));
  add_row(qt(parameter_.key), box);
  connect(box, &QComboBox::textActivated, this,
          [this](const QString& text) { submit({text.toStdString()}); });
  refreshers_.emplace_back([=, this] { box->setCurrentText(qt(words().front())); });
}

/// Members keep the order in which they were ticked.
void ParameterEditor::add_subset() {
  auto* button = new QPushButton;
  button->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  button->setMenu(new QMenu(button));
  add_row(qt(parameter_.key), button);
  for (const std::string& member : members()) {
    QAction* action = button->menu()->addAction(qt(member), this, [=, this] {
      std::vector<std::string> chosen = words();
      if (std::erase(chosen, member) == 0) chosen.push_back(member);
      submit(chosen);
    });
    action->setCheckable(true);
    refreshers_.emplace_back(
        [=, this] { action->setChecked(std::ranges::count(words(), member) > 0); });
  }
  refreshers_.emplace_back([=, this] {
    const int room = 2 * grid_->columnMinimumWidth(0) - 2 * fontMetrics().height();
    button->setText(fontMetrics().elidedText(joined(words()), Qt::ElideRight, room));
  });
}

void ParameterEditor::add_number_list() {
  auto* box = new QLineEdit;
  add_row(qt(parameter_.key), box);
  on_typed(*box, [this](QString text) {
    submit(split(text.remove('[').remove(']').toStdString(), ','));
  });
  refreshers_.emplace_back([=, this] { display_text(*box, joined(words())); });
}

void ParameterEditor::add_automatic() {
  auto* box = new QCheckBox("auto");
  add_row(qt(parameter_.key), box);
  connect(box, &QCheckBox::clicked, this, [this](bool on) {
    const auto start = [&](int length) {
      const bool centres = parameter_.slider == Parameter::Slider::within_image;
      return fmt::to_string(centres ? (length - 1) / 2.0 : 64);
    };
    std::vector<std::string> numbers{start(image_.rows), start(image_.cols)};
    numbers.resize(parameter_.arity == Arity::pair ? 2 : 1);
    submit(on ? std::vector<std::string>{"auto"} : numbers);
  });
  refreshers_.emplace_back([=, this] { box->setChecked(value_.numbers.empty()); });
}

void ParameterEditor::add_numbers() {
  const bool pair = parameter_.arity == Arity::pair;
  for (int part = 0; part < (pair ? 2 : 1); ++part) {
    auto* editor = new NumberEditor(parameter_, pair ? path_ + "." + QString::number(part) : path_);
    std::string label = parameter_.key;
    if (pair) label += ", " + parameter_.parts[part];
    if (!pair && !parameter_.unit.empty() && qt(parameter_.unit).size() == 1) {
      label += " (" + parameter_.unit + ")";
    }
    QWidget* text = add_row(qt(label), editor);
    connect(editor, &NumberEditor::entered, this, [=, this](const QString& typed) {
      std::vector<std::string> numbers = words();
      numbers.at(part) = typed.toStdString();
      submit(numbers);
    });
    refreshers_.emplace_back([=, this] {
      const bool shown = !value_.numbers.empty();
      text->setVisible(shown);
      editor->setVisible(shown);
      if (shown) editor->display(value_.numbers[part], part == 0 ? image_.rows : image_.cols);
    });
  }
}

}  // namespace rfiscope::gui
