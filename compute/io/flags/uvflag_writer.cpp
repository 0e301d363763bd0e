#include "io/flags/uvflag_writer.h"

#include <algorithm>

namespace rfiscope {
namespace {

using hdf5::Dims;
using hdf5::Node;

constexpr hsize_t kChunkBytes = 1U << 18U;

std::optional<int> code_of(const std::string& pol) {
  for (int code = -8; code <= 4; ++code) {
    if (code != 0 && polarisation_name(code) == pol) return code;
  }
  return std::nullopt;
}

template <class T>
std::int64_t distinct(const std::vector<T>& values) {
  return std::ssize(std::set(values.begin(), values.end()));
}

}  // namespace

UvflagWriter::UvflagWriter(Observation& observation)
    : groups_(observation.groups()),
      file_(*observation.files()[groups_.front().segments.front().file]),
      site_(observation.reader(groups_.front().segments.front().file).site()) {
  if (!file_.times_jd.known())
    throw Error(
        "{} has no times or frequencies for a UVFlag file; give -o a name that ends in .npy.",
        file_.name);
  if (groups_.front().series != groups_.back().series)
    throw Error(
        "The files do not join into one observation, as a UVFlag file needs; flag them one by "
        "one.");
  if (groups_.front().baseline.known() && groups_.front().baseline.ant2 < 0)
    throw Error("{} holds antennas, and flags can be saved only for baselines or one waterfall.",
                file_.name);
  lay_out_windows();
  lay_out_pols();
  lay_out_rows();
}

void UvflagWriter::lay_out_windows() {
  for (const Group& group : groups_) {
    if (windows_.try_emplace(group.spw, Window{channels_, &group}).second)
      channels_ += group.channels.count;
  }
}

void UvflagWriter::lay_out_pols() {
  for (const Group& group : groups_) {
    for (const Group::Pol& pol : group.pols) {
      if (std::ranges::count(pols_, pol.name) == 0) pols_.push_back(pol.name);
    }
  }
  if (pols_.size() > 1 &&
      !std::ranges::all_of(pols_, [](const auto& pol) { return code_of(pol).has_value(); }))
    throw Error("A UVFlag file has no codes for the polarisations {}; select one with --pol.",
                fmt::join(pols_, ", "));
  // As pyuvdata orders those of a Measurement Set, since it applies flags by their position.
  if (file_.format == "ms")
    std::ranges::sort(pols_, {},
                      [](const auto& pol) { return std::abs(code_of(pol).value_or(0)); });
}

void UvflagWriter::lay_out_rows() {
  for (int group = 0; group < std::ssize(groups_); ++group) {
    const Axis& times = groups_[group].times_jd;
    const bool by_baseline = groups_[group].baseline.known();
    for (int time = 0; time < times.size(); ++time) {
      if (groups_[group].index != 0 ||
          (by_baseline && time > 0 && times[time] == times[time - 1])) {
        throw Error(
            "{} has several rows for one baseline and time, which a UVFlag file cannot hold; use "
            "--in-place.",
            file_.name);
      }
      entries_.push_back({0, group, time});
    }
  }
  // A filterbank's samples may be closer together than Julian dates can tell.
  const auto key = [this](const Spool::Entry& entry) {
    const Group& group = groups_[entry.group];
    return std::tuple(group.times_jd[entry.time], group.baseline,
                      group.baseline.known() ? 0 : entry.time);
  };
  std::ranges::sort(entries_, {}, key);
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    const auto [jd, baseline, index] = key(entries_[i]);
    if (i == 0 || key(entries_[i]) != key(entries_[i - 1])) rows_.emplace_back(jd, baseline);
    entries_[i].row = std::ssize(rows_) - 1;
  }
}

void UvflagWriter::write_antennas(const Node& header) const {
  std::map<int, std::string> antennas = file_.antenna_names;
  std::set<int> used;
  std::array<std::vector<int>, 2> ends;
  for (const auto& [jd, baseline] : rows_) {
    ends[0].push_back(std::max(0, baseline.ant1));
    ends[1].push_back(std::max(0, baseline.ant2));
    used.insert({ends[0].back(), ends[1].back()});
  }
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
  if (!groups_.front().baseline.known()) return;
  header.write("ant_1_array", ends[0]);
  header.write("ant_2_array", ends[1]);
  header.write_scalar<std::int64_t>("Nants_data", std::ssize(used));
  header.write_scalar<std::int64_t>("Nblts", std::ssize(rows_));
}

void UvflagWriter::write_header(const Node& header) const {
  const Site site = site_.value_or(Site());
  header.write_string("version", "1.0");
  header.write_string("type", groups_.front().baseline.known() ? "baseline" : "waterfall");
  header.write_string("mode", "flag");
  header.write_string("label", "rfiscope");
  header.write_string("telescope_name", file_.telescope.value_or("unknown"));
  header.write_scalar("latitude", site.latitude_degrees);
  header.write_scalar("longitude", site.longitude_degrees);
  header.write_scalar("altitude", site.altitude_metres);
  write_antennas(header);

  std::vector<double> times;
  std::vector<double> angles;
  for (const auto& [jd, baseline] : rows_) {
    times.push_back(jd);
    angles.push_back(site.sidereal_radians(jd));
  }
  header.write("time_array", times);
  header.write("lst_array", angles);

  std::vector<int> spws;
  std::vector<int> spw_of(channels_);
  std::vector<double> frequencies(channels_);
  std::vector<double> widths(channels_);
  for (const auto& [spw, window] : windows_) {
    spws.push_back(spw);
    const Axis& hertz = window.group->frequencies_hz;
    for (int i = 0; i < hertz.size(); ++i) frequencies[window.first_channel + i] = hertz[i];
    std::fill_n(&spw_of[window.first_channel], hertz.size(), spw);
    std::fill_n(&widths[window.first_channel], hertz.size(), std::abs(hertz.spacing()));
  }
  header.write("spw_array", spws);
  header.write("flex_spw_id_array", spw_of);
  header.write("freq_array", frequencies);
  header.write("channel_width", widths);

  std::vector<int> codes(pols_.size());
  std::ranges::transform(pols_, codes.begin(),
                         [](const auto& pol) { return code_of(pol).value_or(1); });
  header.write("polarization_array", codes);
  header.write_scalar<std::int64_t>(
      "Ntimes", groups_.front().baseline.known() ? distinct(times) : std::ssize(times));
  header.write_scalar<std::int64_t>("Nfreqs", channels_);
  header.write_scalar<std::int64_t>("Npols", std::ssize(codes));
  header.write_scalar<std::int64_t>("Nspws", std::ssize(spws));
}

void UvflagWriter::write(const PendingFile& pending, const Spool& spool, const std::string& history,
                         const Progress& progress) const {
  Node root = Node::create_file(pending);
  write_header(root.create_group("Header"));
  root.write_string(
      "Header/history",
      history + (site_ ? "" : "The telescope's place is not known, and is given as 0.\n"));
  {
    const Dims shape{rows_.size(), static_cast<hsize_t>(channels_), pols_.size()};
    const hsize_t row_size = shape[1] * shape[2];
    const hsize_t block = std::clamp<hsize_t>(kChunkBytes / row_size, 1, shape[0]);
    const hdf5::Handle boolean = hdf5::boolean_type();
    const Node array = root.create_group("Data").create_dataset("flag_array", boolean, shape,
                                                                {block, shape[1], shape[2]}, true);
    std::vector<std::uint8_t> flags;
    auto entry = entries_.begin();
    for (hsize_t first = 0; first < shape[0]; first += block) {
      progress(static_cast<double>(first) / static_cast<double>(shape[0]));
      const hsize_t count = std::min(block, shape[0] - first);
      flags.assign(count * row_size, 1);
      for (; entry != entries_.end() && static_cast<hsize_t>(entry->row) < first + count; ++entry) {
        const Group& group = groups_[entry->group];
        std::uint8_t* start = &flags[(entry->row - first) * row_size +
                                     windows_.at(group.spw).first_channel * shape[2]];
        for (int pol = 0; pol < std::ssize(group.pols); ++pol) {
          spool.get({entry->group, pol}, entry->time, {0, group.channels.count},
                    start + (std::ranges::find(pols_, group.pols[pol].name) - pols_.begin()),
                    std::ssize(pols_));
        }
      }
      array.write_box(boolean, {first, 0, 0}, {count, shape[1], shape[2]}, flags.data());
    }
  }
  root.close();
}

}  // namespace rfiscope
