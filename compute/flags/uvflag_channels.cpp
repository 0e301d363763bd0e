#include "flags/uvflag_channels.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/lists.h"

namespace rfiscope {
namespace {

struct Channel {
  double frequency_hz;
  double width_hz;
  int number;    ///< The index in its window.
  int position;  ///< The index on the UVFlag file's frequency axis.
};

struct WindowLayout {
  int spw;
  int id;
  std::vector<Channel> channels;
  std::string own_pol;  ///< Empty unless the file is flex-pol.

  int first_position() const { return std::ranges::min(channels, {}, &Channel::position).position; }
};

bool same_channels(std::span<const Channel> a, std::span<const Channel> b) {
  return std::ranges::equal(a, b, [](const Channel& ours, const Channel& theirs) {
    return ours.frequency_hz == theirs.frequency_hz && ours.width_hz == theirs.width_hz;
  });
}

std::vector<Channel> ascending(std::vector<Channel> channels) {
  std::ranges::stable_sort(channels, {}, &Channel::frequency_hz);
  return channels;
}

/// Returns the windows sorted by `spw`. Channel positions follow the file's storage order.
std::vector<WindowLayout> windows_of(const Reader& file, std::span<const WaterfallGroup> groups) {
  std::map<int, const WaterfallGroup*> by_spw;
  for (const WaterfallGroup& group : groups) by_spw.try_emplace(group.spw, &group);
  std::vector<WindowLayout> windows;
  std::vector<Channel*> all;
  windows.reserve(by_spw.size());
  for (const auto& [spw, group] : by_spw) {
    const int index = file.catalogue().tracks[group->track].band;
    const Band& band = file.catalogue().bands[index];
    const StoredChannels stored = file.stored_channels(index);
    WindowLayout& window = windows.emplace_back(
        WindowLayout{spw, band.id(), {}, stored.flex_pol ? band.pols.front() : ""});
    window.channels.reserve(group->channels.count);
    for (int number = group->channels.first; number < group->channels.end(); ++number) {
      window.channels.push_back({band.frequencies_hz[number],
                                 std::abs(stored.widths_hz.empty() ? band.frequencies_hz.spacing()
                                                                   : stored.widths_hz[number]),
                                 number, stored.positions.empty() ? 0 : stored.positions[number]});
      all.push_back(&window.channels.back());
    }
  }
  std::ranges::stable_sort(all, {}, &Channel::position);
  for (int position = 0; Channel * channel : all) channel->position = position++;
  return windows;
}

/// Merges windows that differ only in polarisation, if every merged window then has all the
/// polarisations, and sorts `pols`. Both mimic how pyuvdata reads a flex-pol file.
void combine_flex_pol(std::vector<WindowLayout>& windows, std::vector<std::string>& pols) {
  std::vector<WindowLayout*> stored_order(windows.size());
  std::ranges::transform(windows, stored_order.begin(),
                         [](WindowLayout& window) { return &window; });
  std::ranges::sort(stored_order, {}, &WindowLayout::first_position);
  std::vector<std::vector<WindowLayout*>> sets;
  std::vector<std::pair<std::string, std::size_t>> sequence;  // Each window's polarisation and set.
  for (WindowLayout* window : stored_order) {
    auto set = std::ranges::find_if(sets, [&](const std::vector<WindowLayout*>& members) {
      return same_channels(ascending(members.front()->channels), ascending(window->channels));
    });
    if (set == sets.end()) set = sets.emplace(set);
    set->push_back(window);
    sequence.emplace_back(window->own_pol, set - sets.begin());
  }
  std::ranges::sort(pols, {}, polarisation_code);
  const auto has_each_pol = [&](const std::vector<WindowLayout*>& set) {
    return std::ranges::is_permutation(set, pols, {}, &WindowLayout::own_pol);
  };
  if (pols.size() == 1 || !std::ranges::all_of(sets, has_each_pol)) return;

  // A file that has each polarisation's windows together and in one order keeps its order.
  bool in_blocks = true;
  for (std::size_t i = 0; i < sequence.size(); ++i)
    in_blocks =
        in_blocks && sequence[i] == std::pair(sequence[i - i % sets.size()].first, i % sets.size());
  if (polarisation_code(pols.back()) < 0) std::ranges::reverse(pols);
  for (std::size_t i = 0; in_blocks && i < pols.size(); ++i)
    pols[i] = sequence[i * sets.size()].first;

  const bool must_sort = std::ranges::any_of(sets, [](const std::vector<WindowLayout*>& set) {
    return std::ranges::any_of(set, [&](const WindowLayout* window) {
      return !same_channels(window->channels, set.front()->channels);
    });
  });
  for (int first = 0; const std::vector<WindowLayout*>& set : sets) {
    for (WindowLayout* window : set) {
      window->id = set.front()->id;
      if (must_sort) window->channels = ascending(window->channels);
      for (int position = first; Channel & channel : window->channels)
        channel.position = position++;
      std::ranges::sort(window->channels, {}, &Channel::number);
    }
    first += static_cast<int>(set.front()->channels.size());
  }
  std::ranges::stable_sort(windows, {}, &WindowLayout::first_position);
}

std::vector<std::string> pols_of(const Catalogue& file, std::span<const WaterfallGroup> groups) {
  std::vector<std::string> pols;
  for (const WaterfallGroup& group : groups) {
    for (const WaterfallGroup::Pol& pol : group.pols) {
      add_once(pols, pol.name);
    }
  }
  if (pols.size() > 1 && std::ranges::count(pols, 0, polarisation_code) > 0) {
    throw Error("A UVFlag file has no codes for the polarisations {} of {}; {}.",
                fmt::join(pols, ", "), file.name,
                groups.front().baseline.known() ? "use --in-place" : "select one with --pol");
  }
  if (file.format == "ms")
    std::ranges::sort(pols, {},
                      [](const std::string& pol) { return std::abs(polarisation_code(pol)); });
  return pols;
}

}  // namespace

UvflagChannels::UvflagChannels(const Reader& file, std::span<const WaterfallGroup> groups)
    : pols(pols_of(file.catalogue(), groups)) {
  const auto encode_pols = [this] {
    for (const std::string& pol : pols)
      pol_codes.push_back(polarisation_code(pol) != 0 ? polarisation_code(pol) : 1);
  };
  // A filterbank has one window, whose channels may be too many to list.
  if (file.array_places()) {
    encode_pols();
    const WaterfallGroup& group = groups.front();
    frequencies_hz = group.frequencies_hz;
    widths_hz = {std::abs(file.catalogue().bands.front().frequencies_hz.spacing())};
    window_ids = window_of_channel = {group.spw};
    runs[group.spw] = {{group.channels, 0, std::ssize(pols)}};
    return;
  }
  std::vector<WindowLayout> windows = windows_of(file, groups);
  if (!windows.front().own_pol.empty()) combine_flex_pol(windows, pols);
  encode_pols();

  std::vector<double> hertz;
  const std::int64_t stride = std::ssize(pols);
  for (const WindowLayout& window : windows) {
    add_once(window_ids, window.id);
    std::vector<FlagRun>& own = runs[window.spw];
    for (const auto& [frequency_hz, width_hz, number, position] : window.channels) {
      const std::size_t size = std::max<std::size_t>(hertz.size(), position + 1);
      hertz.resize(size);
      widths_hz.resize(size);
      window_of_channel.resize(size);
      hertz[position] = frequency_hz;
      widths_hz[position] = width_hz;
      window_of_channel[position] = window.id;
      if (own.empty() ||
          own.back().offset + own.back().channels.count * stride != position * stride)
        own.push_back({{number, 0}, position * stride, stride});
      ++own.back().channels.count;
    }
  }
  frequencies_hz = Axis(hertz);
}

std::int64_t UvflagChannels::place_of(const std::string& pol) const {
  return std::ranges::find(pols, pol) - pols.begin();
}

}  // namespace rfiscope
