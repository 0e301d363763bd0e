// JSON output for the commands' --json option.

#pragma once

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace rfiscope {

using Json = nlohmann::ordered_json;

inline void print_json(const Json& json) {
  fmt::print("{}\n", json.dump(2, ' ', false, Json::error_handler_t::replace));
}

}  // namespace rfiscope
