#include "config/values.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/error.h"
#include "core/text.h"

namespace rfiscope {
namespace {

using Type = Parameter::Type;
using Arity = Parameter::Arity;

std::string expected_element(const Parameter& parameter) {
  if (parameter.type == Type::flag) return "true or false";
  if (parameter.type == Type::choice) return list_of(parameter.choices, "or");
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
  return *number + 0.0;  // Makes -0 plain.
}

void append_element(const Parameter& parameter, const std::string& typed, Value& value) {
  const std::string word = lower_case(typed);
  const char* verb = parameter.arity == Arity::one ? "is" : "has";
  if (parameter.type == Type::choice) {
    if (std::ranges::count(parameter.choices, word) == 0) {
      throw Error("{} '{}'; expected {}.", verb, typed, expected_element(parameter));
    }
    value.words.push_back(word);
    return;
  }
  const auto number =
      parameter.type == Type::flag ? parse_flag(word) : parse_in_range(parameter, word);
  if (!number) throw Error("{} '{}'; expected {}.", verb, typed, expectation(parameter));
  value.numbers.push_back(*number);
}

std::size_t most_elements(Arity arity) {
  if (arity == Arity::list) return kLongestList;
  return arity == Arity::pair ? 2 : 1;
}

}  // namespace

std::string expectation(const Parameter& parameter) {
  if (parameter.type == Type::steps) return "a list of steps";
  std::string text = expected_element(parameter);
  if (parameter.arity == Arity::pair) {
    text += fmt::format(", or [{}]", fmt::join(parameter.parts, ", "));
  }
  if (parameter.arity == Arity::list) text = "a list, each " + text;
  return parameter.allows_auto() ? text + ", or auto" : text;
}

Value parse_value(const Parameter& parameter, const std::vector<std::string>& words) {
  if (words.size() == 1 && parameter.allows_auto() && lower_case(words[0]) == "auto") return {};
  if (words.empty()) throw Error("has no value; expected {}.", expectation(parameter));
  if (words.size() > most_elements(parameter.arity)) {
    const auto most = fmt::format("{} at most", kLongestList);
    throw Error("has {} values; expected {}.", words.size(),
                parameter.arity == Arity::list ? most : expectation(parameter));
  }
  Value value;
  for (const std::string& word : words) append_element(parameter, word, value);
  if (parameter.arity == Arity::pair) value.numbers.resize(2, value.numbers.front());
  const std::vector<std::string> clean = words_of(parameter, value);
  if (parameter.is_subset() && std::set(clean.begin(), clean.end()).size() < clean.size()) {
    throw Error("is {}; expected each value once at most.", text_of(parameter, value));
  }
  return value;
}

std::vector<std::string> words_of(const Parameter& parameter, const Value& value) {
  if (parameter.type == Type::choice) return value.words;
  if (parameter.type == Type::flag) return {value.numbers.front() != 0 ? "true" : "false"};
  if (parameter.allows_auto() && value.numbers.empty()) return {"auto"};
  std::vector<std::string> words;
  words.reserve(value.numbers.size());
  for (const double number : value.numbers) words.push_back(fmt::to_string(number));
  return words;
}

std::string text_of(const Parameter& parameter, const Value& value) {
  const std::vector<std::string> words = words_of(parameter, value);
  const bool single = parameter.arity != Arity::list && words.size() == 1;
  return single ? words.front() : fmt::format("[{}]", fmt::join(words, ", "));
}

}  // namespace rfiscope
