#include "flags/in_place.h"

#include <algorithm>
#include <chrono>
#include <random>

#include "core/text.h"

namespace rfiscope {
namespace {

namespace fs = std::filesystem;

using Change = FlagSpool::Entry;

std::vector<Change> changes_to(int file, std::span<const WaterfallGroup> groups,
                               const Reader& reader) {
  std::vector<Change> changes;
  for (int group = 0; group < std::ssize(groups); ++group) {
    for (int before = 0; const Segment& segment : groups[group].segments) {
      for (int i = 0; i < segment.times.count && segment.file == file; ++i)
        changes.push_back(
            {reader.row_of(groups[group].track, segment.times.first + i), group, before + i});
      before += segment.times.count;
    }
  }
  std::ranges::sort(changes, {}, &Change::row);
  return changes;
}

void change_row(const FlagColumn& column, const FlagSpool& spool, const WaterfallGroup& group,
                const Change& change, std::span<std::uint8_t> row) {
  const std::span cells = row.first(row.size() - (column.has_row_flags() ? 1 : 0));
  // Copy the row flag to the cells, so that unselected cells stay flagged if it is cleared.
  if (column.has_row_flags() && row.back() != 0) std::ranges::fill(cells, 1);
  for (int pol = 0; pol < std::ssize(group.pols); ++pol) {
    for (const auto& [channels, offset, stride] :
         column.runs_of(group.track, group.pols[pol].index)) {
      const Span own = channels.within(group.channels);
      if (own.count == 0) continue;
      spool.get({change.group, pol}, change.time, {own.first - group.channels.first, own.count},
                &cells[offset + (own.first - channels.first) * stride], stride);
    }
  }
  if (column.has_row_flags()) row.back() = std::ranges::find(cells, 0) == cells.end() ? 1 : 0;
}

/// Makes an id from the clock. It sorts after `previous` even if the clock is wrong.
std::string run_id_after(const std::string& previous) {
  const auto now = std::chrono::duration_cast<std::chrono::microseconds>(
      std::chrono::system_clock::now().time_since_epoch());
  const std::int64_t before = std::atoll(previous.c_str());
  return fmt::format("{:019}-{:08x}", std::max<std::int64_t>(now.count(), before + 1),
                     std::random_device()());
}

}  // namespace

FlagTransaction::FlagTransaction(Observation& observation) : observation_(observation) {
  std::set<Path> locked;
  const auto files = static_cast<int>(observation.files().size());
  for (int file = 0; file < files; ++file) members_.emplace_back(observation.reader(file), locked);
  observation.require_unchanged();

  std::string previous;
  for (Member& member : members_) {
    member.backups = std::make_unique<LockedBackups>(member.flags.name());
    if (member.backups->interrupted()) throw Error("{}", member.backups->interrupted_message());
    if (const std::optional<Path> newest = member.backups->newest())
      previous = std::max(previous, FlagBackup(*newest).run().id);
  }
  run_ = {run_id_after(previous), files};
  for (const Member& member : members_) must_keep_backups_ |= member.backups->last_number() > 0;
  try {
    for (Member& member : members_) {
      const int number = member.backups->last_number() + 1;
      write_empty_backup(member.backups->numbered(number), run_);
      member.number = number;
    }
  } catch (const std::exception&) {
    forget_run();
    throw;
  }
}

FlagTransaction::~FlagTransaction() {
  forget_run();
}

/// Removes an uncommitted run's empty backups, unless a restore would then undo an earlier run.
void FlagTransaction::forget_run() noexcept {
  for (const Member& member : members_) {
    std::error_code ignored;
    if (!must_keep_backups_ && member.number > 0)
      fs::remove(member.backups->numbered(member.number), ignored);
  }
}

void FlagTransaction::back_up(const FlagSpool& spool, const Progress& progress) {
  double growth = 0;
  for (int file = 0; file < run_.files; ++file) {
    Member& member = members_[file];
    Reader& reader = observation_.reader(file);
    const std::vector<Change> changes = changes_to(file, spool.groups(), reader);
    if (changes.empty()) continue;
    const std::unique_ptr<FlagColumn> column = reader.flag_column();
    auto next = changes.begin();
    const auto change_block = [&](std::int64_t first, std::int64_t count,
                                  std::span<std::uint8_t> flags) {
      for (std::int64_t row = first, start = 0; row < first + count;
           start += column->row_size(row++)) {
        for (; next != changes.end() && next->row == row; ++next)
          change_row(*column, spool, spool.groups()[next->group], *next,
                     flags.subspan(start, column->row_size(row)));
      }
    };
    member.backups->keep_headers(member.flags.tables());
    member.changes =
        write_backup(member.backups->interrupted_path(), run_, reader, change_block,
                     part_of(progress, 1.0 * file / run_.files, (file + 1.0) / run_.files));
    if (member.changes == 0) continue;
    growth += column->growth_bytes(member.changes);
    require_room(member.flags.name(), "The new flags of " + member.flags.name(), growth);
  }
}

/// Restores the flags of the first `begun` files. Returns the names of those left half-written.
std::vector<std::string> FlagTransaction::roll_back(int begun) {
  std::vector<std::string> unfinished;
  for (int file = 0; Member & member : members_) {
    const bool written = file++ < begun && member.changes > 0;
    // After a failed write, the format library's cached state no longer matches the disk.
    if (member.flags.may_be_torn()) {
      unfinished.push_back(member.flags.name());
      continue;
    }
    try {
      if (written)
        member.flags.write(FlagBackup(member.backups->interrupted_path()),
                           FlagBackup::State::before);
      if (member.changes > 0) fs::remove(member.backups->interrupted_path());
      member.backups->drop_headers();
    } catch (const std::exception&) {
      unfinished.push_back(member.flags.name());
    }
  }
  return unfinished;
}

void FlagTransaction::commit(const FlagSpool& spool, const Progress& progress) {
  int begun = 0;
  try {
    back_up(spool, progress);
    for (Member& member : members_) {
      if (member.changes > 0) member.flags.exclude_readers();
    }
    observation_.require_unchanged();
    // No cancelling from here on: finishing is safer than stopping.
    for (Member& member : members_) {
      if (member.changes > 0)
        member.flags.write(FlagBackup(member.backups->interrupted_path()),
                           FlagBackup::State::after);
      ++begun;
    }
  } catch (const Cancelled&) {
    roll_back(begun);
    throw;
  } catch (const std::exception& problem) {
    const std::vector<std::string> unfinished = roll_back(begun);
    if (unfinished.empty()) throw Error("{} No flag was changed.", problem.what());
    must_keep_backups_ = true;
    throw Error(
        "{} The flags of {} are half-written; 'rfiscope flag --restore' brings the old ones back.",
        problem.what(), list_of(unfinished, "and"));
  }

  must_keep_backups_ = true;
  for (const Member& member : members_) {
    if (member.changes > 0)
      fs::rename(member.backups->interrupted_path(), member.backups->numbered(member.number));
    member.backups->drop_headers();
    sync_to_disk(member.backups->directory());
  }
}

}  // namespace rfiscope
