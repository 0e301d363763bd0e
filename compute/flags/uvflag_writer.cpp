#include "flags/uvflag_writer.h"

#include <algorithm>
#include <numeric>

#include "core/threads.h"
#include "core/utc.h"
#include "formats/uv_header.h"

namespace rfiscope {
namespace {

using hdf5::Dims;
using hdf5::Node;

constexpr hsize_t kChunkBytes = 1U << 18U;

/// The file that the header is taken from. Throws an Error if the format cannot hold its flags.
Reader& first_file(Observation& observation, std::span<const WaterfallGroup> groups) {
  Reader& reader = observation.reader(groups.front().segments.front().file);
  const Catalogue& file = reader.catalogue();
  if (!file.times_jd.known())
    throw Error(
        "{} has no times or frequencies for a UVFlag file; give -o a name that ends in .npy.",
        file.name);
  if (groups.front().baseline.known() && groups.front().baseline.ant2 < 0)
    throw Error("{} holds antennas, and flags can be saved only for baselines or one waterfall.",
                file.name);
  return reader;
}

/// Writes `entry(i)` for each i, a block at a time. `repeats` says that compression would pay.
template <class Entry>
void write_list(const Node& header, const char* name, std::int64_t count, const Entry& entry,
                bool repeats = false) {
  using Number = decltype(entry(0));
  constexpr hsize_t kBlock = 1U << 20U;
  const auto length = static_cast<hsize_t>(count);
  const bool compressed = repeats && length > kBlock;
  const Node list = header.create_dataset(name, hdf5::native_type<Number>(), {length},
                                          compressed ? Dims{kBlock} : Dims(), compressed);
  for (hsize_t first = 0; first < length; first += kBlock) {
    std::vector<Number> block(std::min(kBlock, length - first));
    for (std::size_t i = 0; i < block.size(); ++i)
      block[i] = entry(static_cast<std::int64_t>(first + i));
    list.write_box(hdf5::native_type<Number>(), {first}, {block.size()}, block.data());
  }
}

}  // namespace

UvflagWriter::UvflagWriter(Observation& observation, std::span<const WaterfallGroup> groups)
    : observation_(observation),
      file_(first_file(observation, groups).catalogue()),
      by_baseline_(groups.front().baseline.known()),
      channels_(first_file(observation, groups), groups),
      times_jd_(groups.front().times_jd) {
  for (const int file : observation.series()[groups.front().series]) {
    std::optional<Site> own = observation.reader(file).site();
    if (site_ && own) site_->sidereal_times.merge(own->sidereal_times);
    if (!site_) site_ = std::move(own);
  }
  if (by_baseline_) lay_out_rows(groups);
}

/// Calls `visit(output row, group index, time index in the group, row in the input file)`.
template <class Visit>
void UvflagWriter::for_each_spectrum(std::span<const WaterfallGroup> groups, Visit visit) const {
  std::map<int, const Reader*> readers;
  for (int number = 0; const WaterfallGroup& group : groups) {
    for (int time = 0; const auto& [file, times] : group.segments) {
      const Reader*& reader = readers[file];
      if (reader == nullptr) reader = &observation_.reader(file);
      for (int stored = times.first; stored < times.end(); ++stored, ++time) {
        visit(
            Row{group.times_jd.exact(time), group.baseline, reader->repeat_of(group.track, stored)},
            number, time, reader->row_of(group.track, stored));
      }
    }
    ++number;
  }
}

void UvflagWriter::lay_out_rows(std::span<const WaterfallGroup> groups) {
  std::vector<std::pair<Row, std::int64_t>> all;
  for_each_spectrum(groups, [&](const Row& row, int, int, std::int64_t stored) {
    all.emplace_back(row, stored);
  });
  std::ranges::sort(all);
  const auto repeated = std::ranges::unique(all, {}, &decltype(all)::value_type::first);
  all.erase(repeated.begin(), repeated.end());
  // pyuvdata keeps a file's order of rows, but sorts them where it has to join files or windows.
  const bool joins = observation_.series()[groups.front().series].size() > 1 ||
                     (file_.format == "ms" && file_.bands.size() > 1);
  if (!joins) std::ranges::stable_sort(all, {}, &decltype(all)::value_type::second);
  rows_.reserve(all.size());
  for (const auto& [row, stored] : all) rows_.push_back(row);
}

std::vector<FlagSpool::Entry> UvflagWriter::entries_of(
    std::span<const WaterfallGroup> groups) const {
  std::vector<std::int64_t> sorted(rows_.size());
  std::iota(sorted.begin(), sorted.end(), 0);
  const auto row_at = [this](std::int64_t place) -> const Row& { return rows_[place]; };
  std::ranges::sort(sorted, {}, row_at);
  std::vector<FlagSpool::Entry> entries;
  for_each_spectrum(groups, [&](const Row& row, int group, int time, std::int64_t) {
    entries.push_back({*std::ranges::lower_bound(sorted, row, {}, row_at), group, time});
  });
  std::ranges::sort(entries, {}, &FlagSpool::Entry::row);
  return entries;
}

void UvflagWriter::write_antennas(const Node& header) const {
  std::map<int, std::string> antennas = file_.antenna_names;
  std::set<int> used;
  if (!by_baseline_) used.insert(0);
  std::array<std::vector<int>, 2> ends;
  for (const auto& [jd, baseline, repeat] : rows_) {
    ends[0].push_back(baseline.ant1);
    ends[1].push_back(baseline.ant2);
    used.insert({ends[0].back(), ends[1].back()});
  }
  // A Measurement Set fills the gaps between its antennas' numbers with rows that are no antennas.
  std::erase_if(antennas, [&](const auto& entry) {
    return !used.contains(entry.first) && site_ && !site_->antennas.empty() &&
           !site_->antennas.contains(entry.first);
  });
  for (const int number : used) antennas.try_emplace(number, std::to_string(number));
  std::vector<int> numbers;
  std::vector<std::string> names;
  std::vector<double> positions;
  for (const auto& [number, name] : antennas) {
    numbers.push_back(number);
    names.push_back(name.empty() ? std::to_string(number) : name);
    const Site::Vector position =
        site_ && site_->antennas.contains(number) ? site_->antennas.at(number) : Site::Vector{};
    positions.insert(positions.end(), position.begin(), position.end());
  }
  header.write("antenna_numbers", numbers);
  header.write_strings("antenna_names", names);
  header.write("antenna_positions", positions, {numbers.size(), 3});
  header.write_scalar<std::int64_t>("Nants_telescope", std::ssize(numbers));
  if (!by_baseline_) return;
  header.write("ant_1_array", ends[0]);
  header.write("ant_2_array", ends[1]);
  header.write_scalar<std::int64_t>("Nants_data", std::ssize(used));
  header.write_scalar<std::int64_t>("Nblts", std::ssize(rows_));
}

void UvflagWriter::write_times(const Node& header) const {
  const Site site = site_.value_or(Site());
  const auto exact = [this](std::int64_t row) {
    const PreciseCoordinate jd =
        by_baseline_ ? rows_[row].jd : times_jd_.exact(static_cast<int>(row));
    return jd - file_.time_scale.days_ahead(static_cast<double>(jd));
  };
  const auto utc = [&](std::int64_t row) { return static_cast<double>(exact(row)); };
  write_list(header, "time_array", row_count(), utc);
  write_list(header, "lst_array", row_count(),
             [&](std::int64_t row) { return site.sidereal_radians(utc(row)); });
  if (!by_baseline_) {
    write_list(header, kTimeRemainders, row_count(), [&](std::int64_t row) {
      return static_cast<double>(exact(row) - utc(row)) * kDaySeconds;
    });
  }
  std::set<double> distinct;
  for (std::int64_t row = 0; row < std::ssize(rows_); ++row) distinct.insert(utc(row));
  header.write_scalar<std::int64_t>("Ntimes", by_baseline_ ? std::ssize(distinct) : row_count());
}

void UvflagWriter::write_header(const Node& header) const {
  const Site site = site_.value_or(Site());
  header.write_string("version", "1.0");
  header.write_string("type", by_baseline_ ? "baseline" : "waterfall");
  header.write_string("mode", "flag");
  header.write_string("label", "rfiscope");
  header.write_string("telescope_name", file_.telescope.value_or("unknown"));
  header.write_scalar("latitude", site.latitude_degrees);
  header.write_scalar("longitude", site.longitude_degrees);
  header.write_scalar("altitude", site.altitude_metres);
  write_antennas(header);
  write_times(header);
  header.write("spw_array", channels_.window_ids);
  const int channels = channels_.frequencies_hz.size();
  const auto write_repeated = [&](const char* name, const auto& entries) {
    write_list(
        header, name, channels, [&](std::int64_t i) { return entries[entries.size() > 1 ? i : 0]; },
        true);
  };
  write_repeated("flex_spw_id_array", channels_.window_of_channel);
  write_repeated("channel_width", channels_.widths_hz);
  write_list(header, "freq_array", channels,
             [&](std::int64_t i) { return channels_.frequencies_hz[static_cast<int>(i)]; });
  header.write("polarization_array", channels_.pol_codes);
  header.write_scalar<std::int64_t>("Nfreqs", channels);
  header.write_scalar<std::int64_t>("Npols", std::ssize(channels_.pols));
  header.write_scalar<std::int64_t>("Nspws", std::ssize(channels_.window_ids));
}

/// `row` holds the channels at `positions` of the file's frequency axis.
void UvflagWriter::fill_row(const FlagSpool& spool, const FlagSpool::Entry& entry, Span positions,
                            std::uint8_t* row) const {
  const WaterfallGroup& group = spool.groups()[entry.group];
  for (const auto& [channels, offset, stride] : channels_.runs.at(group.spw)) {
    // Adding this to a channel's number gives its place in `row`.
    const int shift = static_cast<int>(offset / stride) - channels.first - positions.first;
    const Span own = channels.within(group.channels).within({-shift, positions.count});
    for (int pol = 0; own.count > 0 && pol < std::ssize(group.pols); ++pol) {
      spool.get({entry.group, pol}, entry.time, {own.first - group.channels.first, own.count},
                row + (own.first + shift) * stride + channels_.place_of(group.pols[pol].name),
                stride);
    }
  }
}

void UvflagWriter::write_flags(const Node& data, std::span<const FlagSpool* const> spools,
                               const Progress& progress) const {
  std::vector<std::vector<FlagSpool::Entry>> entries(spools.size());
  for (std::size_t i = 0; by_baseline_ && i < spools.size(); ++i)
    entries[i] = entries_of(spools[i]->groups());
  const auto entries_in = [&](std::size_t spool, std::int64_t first, std::int64_t end) {
    const auto from = [&](std::int64_t row) {
      return std::ranges::lower_bound(entries[spool], row, {}, &FlagSpool::Entry::row);
    };
    std::vector<FlagSpool::Entry> some(from(first), from(end));
    for (int group = 0; !by_baseline_ && group < std::ssize(spools[spool]->groups()); ++group) {
      for (std::int64_t row = first; row < end; ++row)
        some.push_back({row, group, static_cast<int>(row)});
    }
    return some;
  };

  const Dims shape{static_cast<hsize_t>(row_count()),
                   static_cast<hsize_t>(channels_.frequencies_hz.size()), channels_.pols.size()};
  const hsize_t width = std::clamp<hsize_t>(kChunkBytes / shape[2], 1, shape[1]);
  const hsize_t block = std::clamp<hsize_t>(kChunkBytes / (width * shape[2]), 1, shape[0]);
  const hdf5::Handle boolean = hdf5::boolean_type();
  const Node array =
      data.create_dataset("flag_array", boolean, shape, {block, width, shape[2]}, true);
  std::vector<std::uint8_t> flags;
  for (hsize_t first = 0; first < shape[0]; first += block) {
    const hsize_t count = std::min(block, shape[0] - first);
    for (hsize_t start = 0; start < shape[1]; start += width) {
      progress(static_cast<double>(first) / static_cast<double>(shape[0]));
      const hsize_t channels = std::min(width, shape[1] - start);
      flags.assign(count * channels * shape[2], 1);
      for (std::size_t spool = 0; spool < spools.size(); ++spool) {
        const std::vector<FlagSpool::Entry> some = entries_in(
            spool, static_cast<std::int64_t>(first), static_cast<std::int64_t>(first + count));
        for_each_task(std::ssize(some), true, [&](std::int64_t index) {
          fill_row(*spools[spool], some[index],
                   {static_cast<int>(start), static_cast<int>(channels)},
                   &flags[(some[index].row - first) * channels * shape[2]]);
        });
      }
      array.write_box(boolean, {first, start, 0}, {count, channels, shape[2]}, flags.data());
    }
  }
}

void UvflagWriter::write(const PendingFile& pending, std::span<const FlagSpool* const> spools,
                         const std::string& history, const Progress& progress) const {
  Node root = Node::create_file(pending);
  write_header(root.create_group("Header"));
  root.write_string(
      "Header/history",
      history + (site_ ? "" : "The telescope's place is not known, and is given as 0.\n"));
  write_flags(root.create_group("Data"), spools, progress);
  root.close();
}

}  // namespace rfiscope
