#include "io/flags/backups.h"

#include <fmt/core.h>

#include "core/text.h"

namespace rfiscope {

namespace fs = std::filesystem;

FlagBackups::FlagBackups(const Path& observation) : name_(observation.string()) {
  std::error_code missing;
  directory_ = fs::canonical(observation, missing).concat(".flag-backups");
}

int FlagBackups::last_number() const {
  std::int64_t last = 0;
  std::error_code missing;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory_, missing)) {
    if (entry.path().extension() == ".h5")
      last = std::max(last, parse_whole(entry.path().stem().string(), INT32_MAX - 1).value_or(0));
  }
  return static_cast<int>(last);
}

bool FlagBackups::interrupted() const {
  std::error_code missing;
  return fs::exists(of_write(), missing);
}

std::string FlagBackups::plea() const {
  return fmt::format(
      "A write of the flags of {} has not finished; 'rfiscope flag --restore' brings the old ones "
      "back.",
      name_);
}

}  // namespace rfiscope
