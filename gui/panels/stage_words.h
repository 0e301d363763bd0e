// Puts stages and the values of their keys into a person's words.

#pragma once

#include <QString>

#include "core/stage_type.h"

namespace rfiscope::gui {

QString title_of(Topic topic);

/// Returns the title of one of a parameter's words, such as "log amplitude" for `log_amplitude`.
QString choice_title(const Parameter& parameter, const std::string& word);

/// Returns a line such as "128 × 128": the first key's value, and the other usual keys that differ
/// from a new stage's.
QString summary_of(const Stage& stage);

}  // namespace rfiscope::gui
