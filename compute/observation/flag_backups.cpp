#include "observation/flag_backups.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <cerrno>

#include "core/text.h"
#include "formats/ms/table_files.h"
#include "storage/raw_file.h"
#include "storage/written_file.h"

namespace rfiscope {

namespace fs = std::filesystem;

namespace {

/// Holds the relative path from copied headers to their table, unless that is the main table.
constexpr auto kTablePathFile = "table.path";

/// Copies and syncs a file. Unlike `fs::copy`, it says why a write failed.
void copy_durably(const Path& from, const Path& to) {
  const RawFile source(from);
  WrittenFile(to, to.string()).write(0, source.read(0, source.size()));
  fs::resize_file(to, source.size());
  sync_to_disk(to);
}

void make_directory(const Path& path) {
  if (mkdir(path.c_str(), 0777) != 0 && errno != EEXIST)
    throw Error("Cannot keep the old flags in {}: {}.", path.string(), last_failure());
}

}  // namespace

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

std::optional<Path> FlagBackups::newest() const {
  if (interrupted()) return interrupted_path();
  const int last = last_number();
  return last > 0 ? std::optional(numbered(last)) : std::nullopt;
}

bool FlagBackups::interrupted() const {
  std::error_code missing;
  return fs::exists(interrupted_path(), missing);
}

void FlagBackups::keep_headers(std::span<const Path> tables) const {
  constexpr std::uintmax_t kLargestHeader = 16 << 20;
  if (tables.empty()) return;
  drop_headers();
  const Path partial = directory_ / "headers.partial";
  make_directory(partial);
  for (int number = 0; const Path& table : tables) {
    const Path copies = fs::equivalent(table, name_) ? partial : partial / std::to_string(number++);
    make_directory(copies);
    if (copies != partial)
      WrittenFile(copies / kTablePathFile, copies.string())
          .write(0, fs::relative(table, copies).string());
    for (const Path& file : ms::content_files(table)) {
      // Tile files are updated in place, so a kill cannot truncate them.
      if (fs::file_size(file) <= kLargestHeader &&
          file.filename().string().find("_TSM") == std::string::npos)
        copy_durably(file, copies / file.filename());
    }
  }
  fs::rename(partial, directory_ / "headers");
}

void FlagBackups::put_back_headers() const {
  const auto put_back = [](const Path& copies, const Path& table) {
    for (const Path& file : ms::content_files(copies)) copy_durably(file, table / file.filename());
  };
  put_back(directory_ / "headers", name_);
  std::error_code none;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory_ / "headers", none)) {
    if (!entry.is_directory()) continue;
    const RawFile way(entry.path() / kTablePathFile);
    put_back(entry.path(), entry.path() / way.read(0, way.size()));
  }
}

void FlagBackups::drop_headers() const {
  for (const char* name : {"headers", "headers.partial"}) fs::remove_all(directory_ / name);
}

std::string FlagBackups::interrupted_message() const {
  return fmt::format(
      "A write of the flags of {} has not finished; 'rfiscope flag --restore' brings the old ones "
      "back.",
      name_);
}

LockedBackups::LockedBackups(const Path& observation) : FlagBackups(observation) {
  // A run that ends removes the lock file. Retry if we have locked such a removed file.
  while (!lock_ || !lock_->is_at(lock_file())) {
    make_directory(directory());
    lock_.emplace(lock_file(), FileLock::Protocol::whole_file, directory().string());
    if (!lock_->try_exclude_all())
      throw Error("Another rfiscope is writing the flags of {}; try again when it is done.",
                  observation.string());
  }
}

LockedBackups::~LockedBackups() {
  std::error_code ignored;
  fs::remove(lock_file(), ignored);
  lock_.reset();
  fs::remove(directory(), ignored);
}

}  // namespace rfiscope
