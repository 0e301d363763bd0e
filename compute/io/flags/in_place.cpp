#include "io/flags/in_place.h"

#include <unistd.h>

#include <algorithm>

#include "core/text.h"
#include "io/flags/backup_file.h"
#include "io/flags/backups.h"
#include "io/hdf5/node.h"

namespace rfiscope {
namespace {

namespace fs = std::filesystem;

std::unique_ptr<FlagColumn> column_of(Reader& reader) {
  std::unique_ptr<FlagColumn> column = reader.flag_column();
  if (column) return column;
  throw Error(
      "Only UVH5 files and Measurement Sets can be flagged in place, and the format of {} is {}; "
      "use -o.",
      reader.catalogue().name, reader.catalogue().format);
}

struct Change : Spool::Entry {
  int track;
};

std::vector<Change> changes_to(int file, std::span<const Group> groups, const FlagColumn& column) {
  std::vector<Change> changes;
  for (int group = 0; group < std::ssize(groups); ++group) {
    for (int before = 0; const Segment& segment : groups[group].segments) {
      for (int i = 0; i < segment.times.count && segment.file == file; ++i)
        changes.push_back(
            {{column.row_of(segment.track, segment.times.first + i), group, before + i},
             segment.track});
      before += segment.times.count;
    }
  }
  std::ranges::sort(changes, {}, &Change::row);
  return changes;
}

void change_row(const FlagColumn& column, const Spool& spool, const Group& group,
                const Change& change, std::span<std::uint8_t> row) {
  const std::span cells = row.first(row.size() - (column.has_row_flags() ? 1 : 0));
  // What is not selected must stay flagged when the row no longer is.
  if (column.has_row_flags() && row.back() != 0) std::ranges::fill(cells, 1);
  for (int pol = 0; pol < std::ssize(group.pols); ++pol) {
    for (const auto& [channels, offset, stride] :
         column.runs_of(change.track, group.pols[pol].index)) {
      const Span own = channels.within(group.channels);
      if (own.count == 0) continue;
      spool.get({change.group, pol}, change.time, {own.first - group.channels.first, own.count},
                &cells[offset + (own.first - channels.first) * stride], stride);
    }
  }
  if (column.has_row_flags()) row.back() = std::ranges::find(cells, 0) == cells.end() ? 1 : 0;
}

void make_directory(const Path& path) {
  std::error_code problem;
  fs::create_directory(path, problem);
  if (problem)
    throw Error("Cannot keep the old flags in {}: {}.", path.string(),
                lower_case(problem.message()));
}

void discard_last(const FlagBackups& backups) {
  fs::remove(backups.of_write());
  backups.drop_headers();
  std::error_code not_empty;
  fs::remove(backups.directory(), not_empty);
}

/// Makes a file readable again after a write that was cut off. What reads well is left as it is.
void mend(const Path& file, const FormatOptions& format, const FlagBackups& backups) {
  if (!fs::is_directory(file)) {
    hdf5::Node::open_for_update(file, true).close();
    return;
  }
  try {
    const std::unique_ptr<Reader> reader = open_reader(file, format);
    const std::unique_ptr<FlagColumn> column = column_of(*reader);
    for_each_block(*column, ignore_progress, [&](auto... block) { column->read(block...); });
  } catch (const Error&) {
    backups.put_back_headers();
  }
}

void update_file(Observation& observation, int file, const Spool& spool, const Progress& progress) {
  Reader& reader = observation.reader(file);
  const std::unique_ptr<FlagColumn> column = column_of(reader);
  const std::vector<Change> changes = changes_to(file, observation.groups(), *column);
  if (changes.empty()) return;
  const FlagBackups backups(reader.catalogue().name);
  make_directory(backups.directory());
  try {
    backups.keep_headers();
    keep_flags(*column, reader.catalogue(), backups.of_write(), progress);
    sync_to_disk(backups.directory());
    column->claim();
  } catch (const std::exception&) {
    discard_last(backups);
    throw;
  }

  auto next = changes.begin();
  // Once begun, it is better finished than cancelled.
  for_each_block(*column, ignore_progress,
                 [&](std::int64_t first, std::int64_t count, std::span<std::uint8_t> flags) {
                   column->read(first, count, flags);
                   for (std::int64_t row = first, start = 0; row < first + count;
                        start += column->row_size(row++)) {
                     for (; next != changes.end() && next->row == row; ++next)
                       change_row(*column, spool, observation.groups()[next->group], *next,
                                  flags.subspan(start, column->row_size(row)));
                   }
                   column->write(first, count, flags);
                 });
  column->finish();
  fs::rename(backups.of_write(), backups.numbered(backups.last_number() + 1));
  backups.drop_headers();
}

}  // namespace

void require_updatable(Observation& observation) {
  std::set<Path> seen;
  for (int file = 0; file < std::ssize(observation.files()); ++file) {
    column_of(observation.reader(file));
    const std::string& name = observation.files()[file]->name;
    const FlagBackups backups(name);
    if (backups.interrupted()) throw Error("{}", backups.plea());
    if (!seen.insert(backups.directory()).second)
      throw Error("{} is given twice; give it once.", name);
    if (access(name.c_str(), W_OK) != 0) throw write_failure(name);
    if (access(backups.directory().parent_path().c_str(), W_OK) != 0)
      throw Error("Cannot keep the old flags in {}: {}.", backups.directory().string(),
                  last_failure());
  }
}

void update_flags(Observation& observation, const Spool& spool, const Progress& progress) {
  const auto files = static_cast<double>(observation.files().size());
  for (int file = 0; file < files; ++file)
    update_file(observation, file, spool, part_of(progress, file / files, (file + 1) / files));
}

int restore_flags(const Path& file, const FormatOptions& format, const Progress& progress) {
  const FlagBackups backups(file);
  if (backups.interrupted()) mend(file, format, backups);
  const std::unique_ptr<Reader> reader = open_reader(file, format);
  if (!backups.interrupted() && backups.last_number() == 0)
    throw Error("There are no earlier flags of {} in {}.", file.string(),
                backups.directory().string());
  const Path backup =
      backups.interrupted() ? backups.of_write() : backups.numbered(backups.last_number());
  const std::unique_ptr<FlagColumn> column = column_of(*reader);
  require_backup_of(*column, reader->catalogue(), backup, progress);
  backups.keep_headers();
  fs::rename(backup, backups.of_write());
  try {
    column->claim();
  } catch (const Error&) {
    fs::rename(backups.of_write(), backup);
    throw;
  }
  put_back_flags(*column, backups.of_write());
  column->finish();
  discard_last(backups);
  return backups.last_number();
}

}  // namespace rfiscope
