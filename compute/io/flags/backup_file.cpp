#include "io/flags/backup_file.h"

#include <bit>
#include <utility>

#include "core/error.h"
#include "core/random.h"
#include "io/hdf5/node.h"

namespace rfiscope {
namespace {

using hdf5::Node;

constexpr int kFormatVersion = 1;

/// Changes if any row does, in its baseline, its time or its size.
std::string fingerprint_of(const FlagColumn& column, const Catalogue& file) {
  std::uint64_t sum = 0;
  for (int index = 0; const Track& track : file.tracks) {
    const Random own = Random(0).keyed(track.baseline.ant1).keyed(track.baseline.ant2);
    for (int time = 0; time < track.times_jd.size(); ++time) {
      const std::int64_t row = column.row_of(index, time);
      sum += own.keyed(row)
                 .keyed(column.row_size(row))
                 .keyed(std::bit_cast<std::uint64_t>(track.times_jd[time]))
                 .bits();
    }
    ++index;
  }
  return fmt::format("{:016x}", sum);
}

std::uint64_t checksum(std::uint64_t sum, std::span<const std::uint8_t> bytes) {
  for (const std::uint8_t byte : bytes) sum = (sum ^ byte) * 0x100000001B3;  // FNV-1a's step.
  return sum;
}

hsize_t packed_bytes(const FlagColumn& column, std::int64_t first, std::int64_t count) {
  hsize_t bytes = 0;
  for (std::int64_t row = first; row < first + count; ++row)
    bytes += divide_up<std::int64_t>(column.row_size(row), 8);
  return bytes;
}

/// Calls `visit(flags, how many of up to 8, their byte)` for a block.
template <class Visit>
void for_each_byte(const FlagColumn& column, std::int64_t first, std::int64_t count,
                   std::uint8_t* flags, std::uint8_t* bits, Visit visit) {
  for (std::int64_t row = first; row < first + count; ++row) {
    std::int64_t left = column.row_size(row);
    for (; left >= 8; left -= 8, flags += 8) visit(flags, 8, *bits++);
    if (left > 0) visit(flags, static_cast<int>(left), *bits++);
    flags += left;
  }
}

/// Calls `visit(first row, rows, room for their flags, their bits)`.
template <class Visit>
void read_backup(const FlagColumn& column, const Node& backup, const Progress& progress,
                 Visit visit) {
  const Node dataset = backup.open("bits");
  std::vector<std::uint8_t> bits;
  hsize_t done = 0;
  for_each_block(column, progress,
                 [&](std::int64_t first, std::int64_t count, std::span<std::uint8_t> flags) {
                   bits.resize(packed_bytes(column, first, count));
                   dataset.read_box(H5T_NATIVE_UINT8, {std::exchange(done, done + bits.size())},
                                    {bits.size()}, bits.data());
                   visit(first, count, flags, bits);
                 });
}

}  // namespace

void for_each_block(
    const FlagColumn& column, const Progress& progress,
    const std::function<void(std::int64_t, std::int64_t, std::span<std::uint8_t>)>& visit) {
  std::vector<std::uint8_t> flags;
  for (std::int64_t first = 0; first < column.rows(); first += column.block_rows()) {
    progress(static_cast<double>(first) / static_cast<double>(column.rows()));
    const std::int64_t count = std::min(column.block_rows(), column.rows() - first);
    std::int64_t size = 0;
    for (std::int64_t row = first; row < first + count; ++row) size += column.row_size(row);
    flags.resize(size);
    visit(first, count, flags);
  }
}

void keep_flags(FlagColumn& column, const Catalogue& file, const Path& backup,
                const Progress& progress) {
  PendingFile pending(backup, Existing::keep);
  Node root = Node::create_file(pending);
  std::uint64_t sum = 0;
  {
    const Node dataset =
        root.create_dataset("bits", H5T_NATIVE_UINT8, {packed_bytes(column, 0, column.rows())});
    std::vector<std::uint8_t> bits;
    hsize_t done = 0;
    for_each_block(column, progress,
                   [&](std::int64_t first, std::int64_t count, std::span<std::uint8_t> flags) {
                     column.read(first, count, flags);
                     bits.assign(packed_bytes(column, first, count), 0);
                     for_each_byte(column, first, count, flags.data(), bits.data(),
                                   [](const std::uint8_t* eight, int used, std::uint8_t& byte) {
                                     unsigned packed = 0;
                                     for (int bit = 0; bit < used; ++bit)
                                       packed |= unsigned{eight[bit]} << bit;
                                     byte = packed;
                                   });
                     sum = checksum(sum, bits);
                     dataset.write_box(H5T_NATIVE_UINT8, {std::exchange(done, done + bits.size())},
                                       {bits.size()}, bits.data());
                   });
  }
  root.set_attribute("format_version", kFormatVersion);
  root.set_attribute("fingerprint", fingerprint_of(column, file));
  root.set_attribute("checksum", fmt::format("{:016x}", sum));
  root.close();
  sync_to_disk(pending.temporary());
  pending.commit();
}

void require_backup_of(const FlagColumn& column, const Catalogue& file, const Path& backup,
                       const Progress& progress) {
  const Node root = Node::open_file(backup);
  if (root.attribute_numbers("format_version") != std::vector<double>{kFormatVersion})
    throw Error("{} is no backup that this version of rfiscope can read.", backup.string());
  if (root.attribute_text("fingerprint") != fingerprint_of(column, file))
    throw Error("{} was made when {} had other rows, so nothing was restored.", backup.string(),
                file.name);
  std::uint64_t sum = 0;
  read_backup(column, root, progress, [&](auto, auto, auto, std::span<const std::uint8_t> bits) {
    sum = checksum(sum, bits);
  });
  if (root.attribute_text("checksum") != fmt::format("{:016x}", sum))
    throw Error("{} is damaged, so nothing was restored.", backup.string());
}

void put_back_flags(FlagColumn& column, const Path& backup) {
  read_backup(column, Node::open_file(backup), ignore_progress,
              [&](std::int64_t first, std::int64_t count, std::span<std::uint8_t> flags,
                  std::span<std::uint8_t> bits) {
                for_each_byte(column, first, count, flags.data(), bits.data(),
                              [](std::uint8_t* eight, int used, unsigned byte) {
                                for (int bit = 0; bit < used; ++bit)
                                  eight[bit] = (byte >> bit) & 1U;
                              });
                column.write(first, count, flags);
              });
}

}  // namespace rfiscope
