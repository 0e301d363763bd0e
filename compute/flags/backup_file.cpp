#include "flags/backup_file.h"

#include <algorithm>
#include <bit>

#include "core/error.h"
#include "core/random.h"
#include "storage/hdf5/node.h"

namespace rfiscope {
namespace {

using hdf5::Node;
using Bytes = std::vector<std::uint8_t>;

constexpr int kFormatVersion = 2;

std::string in_hex(std::uint64_t number) {
  return fmt::format("{:016x}", number);
}

/// Hashes the baseline, time and size of every row.
std::string fingerprint_of_rows(const FlagColumn& column, const Reader& file) {
  std::uint64_t sum = 0;
  for (int index = 0; const BaselineTrack& track : file.catalogue().tracks) {
    const Random own = Random(0).keyed(track.baseline.ant1).keyed(track.baseline.ant2);
    const Axis& times = file.catalogue().times_of(track);
    for (int time = 0; time < times.size(); ++time) {
      const std::int64_t row = file.row_of(index, time);
      sum += own.keyed(row)
                 .keyed(column.row_size(row))
                 .keyed(std::bit_cast<std::uint64_t>(times[time]))
                 .bits();
    }
    ++index;
  }
  return in_hex(sum);
}

/// Hashes which frequency, polarisation and variant each flag of a row stands for.
std::string fingerprint_of_cells(const FlagColumn& column, const Reader& file) {
  const Catalogue& catalogue = file.catalogue();
  Random hash(0);
  for (int index = 0; const BaselineTrack& track : catalogue.tracks) {
    const Band& band = catalogue.bands[track.band];
    const bool starts_band = index == 0 || catalogue.tracks[index - 1].band != track.band;
    for (int channel = 0; starts_band && channel < band.frequencies_hz.size(); ++channel)
      hash = hash.keyed(std::bit_cast<std::uint64_t>(band.frequencies_hz[channel]));
    for (int pol = 0; starts_band && pol < std::ssize(band.pols); ++pol) {
      hash = hash.keyed(band.pols[pol]);
      for (const FlagRun& run : column.runs_of(index, pol))
        hash = hash.keyed(run.channels.count).keyed(run.offset).keyed(run.stride);
    }
    for (int time = 0; time < catalogue.times_of(track).size(); ++time)
      hash = hash.keyed(file.row_of(index, time));
    ++index;
  }
  return in_hex(hash.bits());
}

std::uint64_t checksum(std::uint64_t sum, std::span<const std::uint8_t> bytes) {
  for (const std::uint8_t byte : bytes) sum = (sum ^ byte) * 0x100000001B3;  // FNV-1a's step.
  return sum;
}

template <class Visit>
void for_each_block(const FlagColumn& column, const Progress& progress, Visit visit) {
  for (std::int64_t first = 0; first < column.rows(); first += column.block_rows()) {
    progress(static_cast<double>(first) / static_cast<double>(column.rows()));
    visit(first, std::min(column.block_rows(), column.rows() - first));
  }
}

hsize_t packed_bytes(const FlagColumn& column, std::int64_t first, std::int64_t count) {
  hsize_t bytes = 0;
  for (std::int64_t row = first; row < first + count; ++row)
    bytes += divide_up<std::int64_t>(column.row_size(row), 8);
  return bytes;
}

/// Calls `visit(index of a packed byte, its flags, how many of up to 8)` for a block.
template <class Visit>
void for_each_byte(const FlagColumn& column, std::int64_t first, std::int64_t count,
                   std::uint8_t* flags, Visit visit) {
  std::size_t byte = 0;
  for (std::int64_t row = first; row < first + count; ++row) {
    std::int64_t left = column.row_size(row);
    for (; left >= 8; left -= 8, flags += 8) visit(byte++, flags, 8);
    if (left > 0) visit(byte++, flags, static_cast<int>(left));
    flags += left;
  }
}

Bytes packed(const FlagColumn& column, std::int64_t first, std::int64_t count,
             std::uint8_t* flags) {
  Bytes bits(packed_bytes(column, first, count));
  for_each_byte(column, first, count, flags,
                [&](std::size_t byte, const std::uint8_t* eight, int used) {
                  unsigned all = 0;
                  for (int bit = 0; bit < used; ++bit) all |= unsigned{eight[bit]} << bit;
                  bits[byte] = all;
                });
  return bits;
}

/// Reads the two arrays of a backup, block after block.
class BlockReader {
 public:
  explicit BlockReader(const Node& root) : old_flags_(root.open("bits")) {
    if (root.has("changed")) changes_ = root.open("changed");
  }

  void read_next(hsize_t bytes) {
    before.resize(bytes);
    changed.assign(bytes, 0xFF);
    old_flags_.read_box(H5T_NATIVE_UINT8, {done_}, {bytes}, before.data());
    if (changes_) changes_->read_box(H5T_NATIVE_UINT8, {done_}, {bytes}, changed.data());
    done_ += bytes;
  }

  Bytes before;
  Bytes changed;

 private:
  Node old_flags_;
  std::optional<Node> changes_;
  hsize_t done_ = 0;
};

void finish_backup(Node root, PendingFile& pending, const FlagRunId& run, std::int64_t changes) {
  root.set_attribute("format_version", kFormatVersion);
  root.set_attribute("run", run.id);
  root.set_attribute("files_of_run", run.files);
  root.set_attribute("changes", std::array{static_cast<double>(changes)}, false);
  root.close();
  pending.commit();
  sync_to_disk(pending.target().parent_path());
}

/// Excludes from a restore the rows whose row flag another program has set since the run.
void spare_rows_flagged_since(const FlagColumn& column, std::int64_t first, std::int64_t count,
                              std::span<const std::uint8_t> flags, BlockReader& blocks) {
  std::int64_t flag_end = 0;
  std::int64_t byte_end = 0;
  for (std::int64_t row = first; row < first + count; ++row) {
    const std::int64_t size = column.row_size(row);
    const std::int64_t byte_start =
        std::exchange(byte_end, byte_end + divide_up<std::int64_t>(size, 8));
    flag_end += size;
    const unsigned ever_set = blocks.before[byte_end - 1] | blocks.changed[byte_end - 1];
    if (flags[flag_end - 1] != 0 && ((ever_set >> ((size - 1) % 8)) & 1U) == 0)
      std::fill(blocks.changed.begin() + byte_start, blocks.changed.begin() + byte_end, 0);
  }
}

}  // namespace

void read_flag_blocks(FlagColumn& column, const Progress& progress, const BlockVisitor& visit) {
  Bytes flags;
  for_each_block(column, progress, [&](std::int64_t first, std::int64_t count) {
    std::int64_t size = 0;
    for (std::int64_t row = first; row < first + count; ++row) size += column.row_size(row);
    flags.resize(size);
    column.read(first, count, flags);
    visit(first, count, flags);
  });
}

void write_empty_backup(const Path& path, const FlagRunId& run) {
  PendingFile pending(path, IfExists::keep);
  finish_backup(Node::create_file(pending), pending, run, 0);
}

std::int64_t write_backup(const Path& path, const FlagRunId& run, Reader& file,
                          const BlockVisitor& change, const Progress& progress) {
  const std::unique_ptr<FlagColumn> column = file.flag_column();
  PendingFile pending(path, IfExists::keep);
  Node root = Node::create_file(pending);
  std::uint64_t sum = 0;
  std::int64_t changes = 0;
  {
    const hdf5::Dims shape{packed_bytes(*column, 0, column->rows())};
    const Node old_flags = root.create_dataset("bits", H5T_NATIVE_UINT8, shape);
    const Node differences = root.create_dataset("changed", H5T_NATIVE_UINT8, shape);
    hsize_t done = 0;
    const auto record = [&](std::int64_t first, std::int64_t count, std::span<std::uint8_t> flags) {
      const Bytes before = packed(*column, first, count, flags.data());
      change(first, count, flags);
      Bytes changed = packed(*column, first, count, flags.data());
      for (std::size_t i = 0; i < changed.size(); ++i)
        changes += std::popcount(changed[i] ^= before[i]);
      sum = checksum(checksum(sum, before), changed);
      old_flags.write_box(H5T_NATIVE_UINT8, {done}, {before.size()}, before.data());
      differences.write_box(H5T_NATIVE_UINT8, {done}, {before.size()}, changed.data());
      done += before.size();
    };
    read_flag_blocks(*column, progress, record);
  }
  if (changes == 0) return 0;
  root.set_attribute("fingerprint", fingerprint_of_rows(*column, file));
  root.set_attribute("cell_fingerprint", fingerprint_of_cells(*column, file));
  root.set_attribute("checksum", in_hex(sum));
  finish_backup(std::move(root), pending, run, changes);
  return changes;
}

FlagBackup::FlagBackup(Path path) : path_(std::move(path)) {
  const Node root = Node::open_file(path_);
  const auto is = [&](const char* name, double number) {
    return root.attribute_numbers(name) == std::vector{number};
  };
  version_ = is("format_version", 1) ? 1 : kFormatVersion;
  if (!is("format_version", version_))
    throw Error("{} is no backup that this version of rfiscope can read.", path_.string());
  run_.id = root.attribute_text("run");
  for (const double files : root.attribute_numbers("files_of_run"))
    run_.files = static_cast<int>(std::clamp(files, 1.0, 1e9));
  changed_nothing_ = is("changes", 0);
}

void FlagBackup::require_made_of(Reader& file, const Progress& progress) const {
  const std::unique_ptr<FlagColumn> column = file.flag_column();
  const Node root = Node::open_file(path_);
  const auto refuse = [&](const char* what) {
    throw Error("{} was made when {} had other {}, so nothing was restored.", path_.string(),
                file.catalogue().name, what);
  };
  if (root.attribute_text("fingerprint") != fingerprint_of_rows(*column, file)) refuse("rows");
  if (version_ > 1 &&
      root.attribute_text("cell_fingerprint") != fingerprint_of_cells(*column, file))
    refuse("frequencies or polarisations, or had them in another order");
  std::uint64_t sum = 0;
  BlockReader blocks(root);
  for_each_block(*column, progress, [&](std::int64_t first, std::int64_t count) {
    blocks.read_next(packed_bytes(*column, first, count));
    sum = checksum(sum, blocks.before);
    if (version_ > 1) sum = checksum(sum, blocks.changed);
  });
  if (root.attribute_text("checksum") != in_hex(sum))
    throw Error("{} is damaged, so nothing was restored.", path_.string());
}

void FlagBackup::for_each_block_in(FlagColumn& column, State state, bool all,
                                   const BlockVisitor& visit) const {
  BlockReader blocks(Node::open_file(path_));
  const unsigned flip = state == State::after ? 1 : 0;
  const auto convert = [&](std::int64_t first, std::int64_t count, std::span<std::uint8_t> flags) {
    blocks.read_next(packed_bytes(column, first, count));
    if (state == State::before && column.has_row_flags())
      spare_rows_flagged_since(column, first, count, flags, blocks);
    bool differs = false;
    for_each_byte(column, first, count, flags.data(),
                  [&](std::size_t byte, std::uint8_t* eight, int used) {
                    for (int bit = 0; blocks.changed[byte] != 0 && bit < used; ++bit) {
                      if (((blocks.changed[byte] >> bit) & 1U) == 0) continue;
                      const unsigned wanted = ((blocks.before[byte] >> bit) & 1U) ^ flip;
                      differs |= std::exchange(eight[bit], wanted) != wanted;
                    }
                  });
    if (differs || all) visit(first, count, flags);
  };
  read_flag_blocks(column, ignore_progress, convert);
}

bool FlagBackup::has_state(FlagColumn& column, State state) const {
  bool has = true;
  for_each_block_in(column, state, false, [&](auto... /*block*/) { has = false; });
  return has;
}

void FlagBackup::put_into_state(FlagColumn& column, State state) const {
  for_each_block_in(column, state, column.is_replaced(),
                    [&](auto... block) { column.write(block...); });
}

}  // namespace rfiscope
