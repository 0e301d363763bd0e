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

void FlagBackups::keep_headers() const {
  constexpr std::uintmax_t kLargestHeader = 16 << 20;
  if (!fs::is_directory(name_)) return;
  drop_headers();
  const Path partial = directory_ / "headers.partial";
  fs::create_directory(partial);
  for (const fs::directory_entry& entry : fs::directory_iterator(name_)) {
    // Opening the lock's file would give the lock up, and tiles are rewritten where they lie.
    const std::string name = entry.path().filename().string();
    if (!entry.is_regular_file() || entry.file_size() > kLargestHeader || name == "table.lock" ||
        name.find("_TSM") != std::string::npos)
      continue;
    fs::copy_file(entry.path(), partial / name);
    sync_to_disk(partial / name);
  }
  fs::rename(partial, directory_ / "headers");
}

void FlagBackups::put_back_headers() const {
  std::error_code none;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory_ / "headers", none))
    fs::copy_file(entry.path(), name_ / entry.path().filename(),
                  fs::copy_options::overwrite_existing);
}

void FlagBackups::drop_headers() const {
  for (const char* name : {"headers", "headers.partial"}) fs::remove_all(directory_ / name);
}

std::string FlagBackups::plea() const {
  return fmt::format(
      "A write of the flags of {} has not finished; 'rfiscope flag --restore' brings the old ones "
      "back.",
      name_);
}

}  // namespace rfiscope
