#include "config/values.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/error.h"
#include "core/text.h"
#include "observation/selection/bands.h"

namespace rfiscope {
namespace {

using Type = Parameter::Type;
using Arity = Parameter::Arity;

std::string expected_element(const Parameter& parameter) {
  if (parameter.type == Type::flag) return "true or false";
  if (parameter.type == Type::choice) return list_of(parameter.choices, "or");
  if (parameter.type == Type::axis) return "an index or a label, such as 0 or time";
  if (parameter.type == Type::band) return "a range such as 120-140 (MHz), or a transmitter";
  if (parameter.type == Type::label) return "a word of letters, digits and _";
  return fmt::format("a {}number from {} to {}", parameter.type == Type::integer ? "whole " : "",
                     parameter.range.low, parameter.range.high);
}

std::optional<double> parse_flag(const std::string& word) {
  if (word == "true" || word == "yes" || word == "on" || word == "1") return 1;
  if (word == "false" || word == "no" || word == "off" || word == "0") return 0;
  return std::nullopt;
}

std::optional<double> parse_in_range(const Parameter& parameter, const std::string& word) {
  const std::optional<double> number = parse_number(word);
  if (!number || *number < parameter.range.low || *number > parameter.range.high) return {};
  if (parameter.type == Type::integer && *number != std::floor(*number)) return {};
  return *number + 0.0;  // Turns -0 into 0.
}

bool is_label(const std::string& word) {
  const auto plain = [](unsigned char c) { return c >= 0x80 || std::isalnum(c) != 0 || c == '_'; };
  return !word.empty() && std::ranges::all_of(word, plain) && !parse_number(word);
}

/// Returns the word's canonical spelling, or nothing if the parameter does not accept it.
std::optional<std::string> parse_word(const Parameter& parameter, const std::string& word) {
  if (parameter.type == Type::choice) {
    // Also accepts blackman_harris for blackman-harris.
    const auto same = [](char a, char b) { return a == b || (a == '-' && (b == '_' || b == ' ')); };
    for (const std::string& choice : parameter.choices) {
      if (std::ranges::equal(choice, word, same)) return choice;
    }
    return std::nullopt;
  }
  if (is_label(word)) return word;
  const auto index = parse_in_range({.type = Type::integer, .range = {-99, 99}}, word);
  return parameter.type == Type::axis && index ? std::optional(fmt::to_string(*index))
                                               : std::nullopt;
}

void append_element(const Parameter& parameter, const std::string& typed, Value& value) {
  const std::string word = lower_case(typed);
  const char* verb = parameter.arity == Arity::one ? "is" : "has";
  if (parameter.type == Type::band) {
    try {
      parse_band(typed);
    } catch (const Error& problem) {
      throw Error("has '{}'; {}", typed, problem.what());
    }
    value.words.push_back(trimmed(typed));
    return;
  }
  if (parameter.holds_words()) {
    const std::optional<std::string> kept = parse_word(parameter, word);
    if (!kept) throw Error("{} '{}'; expected {}.", verb, typed, expected_element(parameter));
    value.words.push_back(*kept);
    return;
  }
  const auto parse = [&](const std::string& text) {
    const auto number =
        parameter.type == Type::flag ? parse_flag(text) : parse_in_range(parameter, text);
    if (!number) throw Error("{} '{}'; expected {}.", verb, typed, expectation(parameter));
    return *number;
  };
  // "1...5" could be 1 to 0.5, or 1 to 5.
  const bool ranges = parameter.drawable && word.find("...") == std::string::npos;
  const std::size_t dots = ranges ? word.find(kRangeDots) : std::string::npos;
  value.numbers.push_back(parse(trimmed(word.substr(0, dots))));
  value.maxima.push_back(dots == std::string::npos
                             ? value.numbers.back()
                             : parse(trimmed(word.substr(dots + kRangeDots.size()))));
  if (value.maxima.back() < value.numbers.back()) {
    throw Error("runs from {} down to {}; expected min to be at most max.", value.numbers.back(),
                value.maxima.back());
  }
}

std::size_t most_elements(Arity arity) {
  if (arity == Arity::list) return kLongestList;
  if (arity == Arity::per_axis) return 3;
  return arity == Arity::pair ? 2 : 1;
}

}  // namespace

std::string expectation(const Parameter& parameter) {
  if (parameter.type == Type::steps) return "a list of steps";
  std::string text = expected_element(parameter);
  if (parameter.drawable) text += " or a range as {min, max} or min..max";
  if (parameter.has_parts()) {
    text += fmt::format(", or [{}]", fmt::join(std::span(parameter.parts).last(2), ", "));
  }
  if (parameter.arity == Arity::per_axis) text += ", with slices first for a cube";
  if (parameter.arity == Arity::list) text = "a list, each " + text;
  return parameter.allows_auto() ? text + ", or auto" : text;
}

Value parse_value(const Parameter& parameter, const std::vector<std::string>& words) {
  if (words.size() == 1 && parameter.allows_auto() && lower_case(words[0]) == "auto") return {};
  if (words.empty() && !parameter.is_free_text())
    throw Error("has no value; expected {}.", expectation(parameter));
  if (parameter.type != Type::band && words.size() > most_elements(parameter.arity)) {
    const auto most = fmt::format("{} at most", kLongestList);
    throw Error("has {} values; expected {}.", words.size(),
                parameter.arity == Arity::list ? most : expectation(parameter));
  }
  Value value;
  for (const std::string& word : words) append_element(parameter, word, value);
  if (parameter.arity == Arity::pair) {
    value.numbers.resize(2, value.numbers.front());
    value.maxima.resize(2, value.maxima.front());
  }
  if (value.maxima == value.numbers) value.maxima.clear();
  const std::vector<std::string> clean = words_of(parameter, value);
  if (parameter.is_subset() && std::set(clean.begin(), clean.end()).size() < clean.size()) {
    throw Error("is {}; expected each value once at most.", text_of(parameter, value));
  }
  return value;
}

std::vector<std::string> words_of(const Parameter& parameter, const Value& value) {
  if (parameter.holds_words()) return value.words;
  if (parameter.type == Type::flag) return {value.numbers.front() != 0 ? "true" : "false"};
  if (parameter.allows_auto() && value.numbers.empty()) return {"auto"};
  std::vector<std::string> words;
  words.reserve(value.numbers.size());
  for (std::size_t i = 0; i < value.numbers.size(); ++i) {
    words.push_back(fmt::to_string(value.numbers[i]));
    if (value.maxima.empty() || value.maxima[i] == value.numbers[i]) continue;
    words.back() += fmt::format("{}{}", kRangeDots, value.maxima[i]);
  }
  return words;
}

std::string text_of(const Parameter& parameter, const Value& value) {
  const std::vector<std::string> words = words_of(parameter, value);
  const bool single = parameter.arity != Arity::list && words.size() == 1;
  return single ? words.front() : fmt::format("[{}]", fmt::join(words, ", "));
}

}  // namespace rfiscope
