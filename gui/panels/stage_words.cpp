#include "gui/panels/stage_words.h"

#include <QStringList>

#include <algorithm>

#include "config/values.h"
#include "core/text.h"
#include "gui/text.h"

namespace rfiscope::gui {
namespace {

using Type = Parameter::Type;

QString value_in_words(const Parameter& parameter, const Value& value) {
  QStringList words;
  for (const Stage& step : value.steps) {
    if (step.enabled) words << (qt(step.type->title).toLower() + ' ' + summary_of(step)).trimmed();
  }
  if (parameter.type != Type::steps) {
    for (const std::string& word : words_of(parameter, value))
      words << choice_title(parameter, word).replace(qt(std::string(kRangeDots)), "…");
  }
  if (words.empty()) return "none";
  const QString unit = qt(parameter.unit);
  return words.join(parameter.has_parts() ? " × " : ", ") + (unit.size() == 1 ? unit : "");
}

/// Whether a value says by itself which key it is of.
bool speaks_for_itself(const Parameter& parameter) {
  return !parameter.numeric() || parameter.has_parts() || qt(parameter.unit).size() == 1 ||
         !parameter.choice_titles.empty();
}

}  // namespace

QString title_of(Topic topic) {
  constexpr std::array kTitles{"Label RFI", "Prepare", "Resample", "Make images",
                               "Augment and select"};
  return kTitles.at(static_cast<int>(topic));
}

QString choice_title(const Parameter& parameter, const std::string& word) {
  if (parameter.type == Type::choice && parameter.choice_titles.empty())
    return qt(word).replace('_', ' ');
  const double index = parameter.type == Type::choice
                           ? static_cast<double>(std::ranges::find(parameter.choices, word) -
                                                 parameter.choices.begin())
                           : parse_number(word).value_or(NAN) - parameter.range.low;
  const bool titled = index >= 0 && index < static_cast<double>(parameter.choice_titles.size());
  return qt(titled ? parameter.choice_titles[static_cast<std::size_t>(index)] : word);
}

QString summary_of(const Stage& stage) {
  QStringList phrases;
  for (const Parameter& parameter : stage.type->parameters) {
    const Value& value = stage[parameter.key];
    const bool first = phrases.empty();
    if (parameter.rare || parameter.for_cubes || !stage.uses(parameter) ||
        (!first && value == parameter.recommended.value_or(parameter.initial)))
      continue;
    const QString title = qt(parameter.title).toLower();
    if (parameter.type == Type::flag) {
      phrases << (stage.flag(parameter.key) ? title : "not " + title);
    } else {
      phrases << (first && speaks_for_itself(parameter) ? "" : title + ' ') +
                     value_in_words(parameter, value);
    }
  }
  return phrases.join(" · ");
}

}  // namespace rfiscope::gui
