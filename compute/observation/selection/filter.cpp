#include "observation/selection/filter.h"

#include <algorithm>

#include "core/error.h"
#include "core/lists.h"
#include "core/text.h"
#include "observation/selection/stokes.h"

namespace rfiscope {
namespace {

using Files = std::span<const Catalogue* const>;
using Names = std::map<int, std::string>;

/// The index that stands for all variants without antenna names of their own.
constexpr int kAnyVariant = -1;

/// What the files hold, for entries to match and for messages to list.
struct Contents {
  std::set<Baseline> baselines;
  Names antennas;
  std::set<std::string> pols;
  std::set<int> spws;
  std::set<int> scans;
  std::vector<std::string> fields;

  explicit Contents(Files files, bool with_baselines) {
    if (with_baselines) antennas = antennas_of(files);
    for (const Catalogue* file : files) {
      if (with_baselines && (baselines.empty() || file->tracks != files.front()->tracks))
        std::ranges::copy(file->baselines(), std::inserter(baselines, baselines.end()));
      for (const Band& band : file->bands) {
        pols.insert(band.pols.begin(), band.pols.end());
        spws.insert(band.spw);
      }
      scans.insert(file->scans.begin(), file->scans.end());
      for (const std::string& field : numbers_with_names(file->fields)) {
        add_once(fields, field);
      }
    }
    pols.erase("");
  }
};

/// Resolves a name or number. A number wins over a name, since the GUI and datasets show numbers.
std::set<int> look_up(const std::string& text, const Names& names, const char* noun,
                      std::vector<std::string>& warnings) {
  const bool forced = lower_case(text).starts_with("name:");
  const std::string name = forced ? trimmed(text.substr(5)) : text;
  std::set<int> named;
  for (const auto& [number, own] : names) {
    if (!own.empty() && lower_case(own) == lower_case(name)) named.insert(number);
  }
  const std::optional<std::int64_t> number = forced ? std::nullopt : parse_whole(text, INT32_MAX);
  if (!number || !names.contains(static_cast<int>(*number))) return named;
  if (!named.empty() && !named.contains(static_cast<int>(*number))) {
    warnings.push_back(
        fmt::format("{0} is taken as {1} number {0}; for the {1} named {0}, which is number {2}, "
                    "write name:{0}.",
                    text, noun, *named.begin()));
  }
  return {static_cast<int>(*number)};
}

/// Returns every way to split "a-b" in two, since antenna names may contain dashes.
std::vector<std::pair<std::string, std::string>> halves_of(const std::string& text) {
  std::vector<std::pair<std::string, std::string>> halves;
  for (const std::string_view dash : {"-", "–", "&"}) {
    for (auto at = text.find(dash, 1); at < text.size() - dash.size();
         at = text.find(dash, at + 1)) {
      halves.emplace_back(trimmed(text.substr(0, at)), trimmed(text.substr(at + dash.size())));
    }
  }
  return halves;
}

bool holds(Range range, int number) {
  return number >= range.low && number <= range.high;
}

template <class Set, class Name>
std::vector<std::string> words_of(const Set& members, Name name) {
  std::vector<std::string> words(members.size());
  std::ranges::transform(members, words.begin(), name);
  return words;
}

}  // namespace

std::vector<std::string> numbers_with_names(const Names& names) {
  return words_of(names, [](const Names::value_type& entry) {
    const std::string number = std::to_string(entry.first);
    return entry.second.empty() || entry.second == number
               ? number
               : fmt::format("{} ({})", number, printable(entry.second));
  });
}

Names antennas_of(Files files) {
  Names antennas;
  for (const Catalogue* file : files) {
    if (file != files.front() && file->tracks == files.front()->tracks) continue;
    for (const BaselineTrack& track : file->tracks) {
      for (const int number : {track.baseline.ant1, track.baseline.ant2}) {
        if (number < 0 || antennas.contains(number)) continue;
        const auto name = file->antenna_names.find(number);
        antennas[number] = name != file->antenna_names.end() ? name->second : "";
      }
    }
  }
  return antennas;
}

Filter::Entries Filter::entries_of(const char* option, const std::string& list, bool numeric) {
  Entries entries;
  if (list.empty()) return entries;
  for (const std::string& text : split(list, ',')) {
    if (text.empty()) throw UsageError("{} is '{}', which has an empty entry.", option, list);
    const std::optional<Range> numbers = numeric ? parse_whole_range(text) : Range{};
    if (!numbers)
      throw UsageError("{} is '{}'; expected whole numbers, such as 0,2-4.", option, list);
    entries.push_back({text, *numbers});
  }
  return entries;
}

Filter::Entries Filter::baselines_of(const char* option, const std::string& list) {
  Entries entries = entries_of(option, list);
  for (const Entry& entry : entries) {
    if (halves_of(entry.text).empty())
      throw UsageError("{} is '{}'; expected two antennas, such as 24-25.", option, entry.text);
  }
  return entries;
}

Filter::Filter(const Selection& selection)
    : taken_{baselines_of("--baseline", selection.baseline),
             entries_of("--antenna", selection.antenna)},
      excluded_{baselines_of("--exclude-baseline", selection.exclude_baseline),
                entries_of("--exclude-antenna", selection.exclude_antenna)},
      pols_(entries_of("--pol", selection.pol)),
      stokes_(entries_of("--stokes", selection.stokes)),
      spws_(entries_of("--spw", selection.spw, true)),
      scans_(entries_of("--scan", selection.scan, true)),
      fields_(entries_of("--field", selection.field)),
      correlations_(selection.correlations),
      frequencies_(Interval::of_frequencies(selection.freq)),
      times_(Interval::of_times(selection.time)) {
  if (!pols_.empty() && !stokes_.empty())
    throw UsageError("--pol and --stokes exclude each other; give one.");
  for (Entry& entry : stokes_) {
    const std::size_t place = std::string_view("iquv").find(lower_case(entry.text));
    if (entry.text.size() != 1 || place == std::string_view::npos)
      throw UsageError("--stokes is '{}'; expected some of I,Q,U,V.", selection.stokes);
    entry.text = polarisation_name(static_cast<int>(place) + 1);
  }
}

std::set<int> Filter::bind_names(Entries& entries, const Names& names, const char* noun,
                                 std::vector<std::string>& warnings) {
  std::set<int> bound;
  for (Entry& entry : entries) {
    std::set<int> found = look_up(entry.text, names, noun, warnings);
    entry.matched |= !found.empty();
    bound.merge(found);
  }
  return bound;
}

auto Filter::bind_antennas(AntennaEntries& entries, const std::set<Baseline>& baselines,
                           const Names& names, std::vector<std::string>& warnings)
    -> BoundAntennas {
  BoundAntennas bound{.antennas = bind_names(entries.antennas, names, "antenna", warnings)};
  for (Entry& entry : entries.baselines) {
    for (const auto& [first, second] : halves_of(entry.text)) {
      for (const int a : look_up(first, names, "antenna", warnings)) {
        for (const int b : look_up(second, names, "antenna", warnings)) {
          bound.baselines.insert({{a, b}, {b, a}});
          entry.matched |= baselines.contains({a, b}) || baselines.contains({b, a});
        }
      }
    }
  }
  return bound;
}

void Filter::bind(Files files, std::vector<std::string>& warnings) {
  const Contents contents(files.first(1), !taken_.empty() || !excluded_.empty());
  const Contents all(files, false);
  const auto bind_both = [&](const Names& names) {
    // A list of bad antennas may name some that have no data in these files.
    Names all_names = names;
    all_names.insert(files.front()->antenna_names.begin(), files.front()->antenna_names.end());
    return std::array{bind_antennas(taken_, contents.baselines, names, warnings),
                      bind_antennas(excluded_, contents.baselines, all_names, warnings)};
  };
  bound_antennas_.clear();
  for (const auto& [index, variant] : files.front()->variants) {
    if (variant.antenna_names.empty()) continue;
    Names names = variant.antenna_names;
    for (const auto& [number, name] : contents.antennas) names.try_emplace(number);
    bound_antennas_[index] = bind_both(names);
  }
  bound_antennas_[kAnyVariant] = bind_both(contents.antennas);
  for (const Catalogue* file : files)
    bound_fields_[file] = bind_names(fields_, file->fields, "field", warnings);
  for (Entry& entry : pols_)
    entry.matched |= std::ranges::count(all.pols, lower_case(entry.text), lower_case) > 0;
  for (Entry& entry : stokes_) {
    entry.matched |= std::ranges::any_of(files.front()->bands, [&](const Band& band) {
      return stokes_in(band, entry.text, files.front()->complex).has_value();
    });
  }
  for (const auto& [entries, present] :
       {std::pair(&spws_, &all.spws), std::pair(&scans_, &all.scans)}) {
    for (Entry& entry : *entries) {
      entry.matched |=
          std::ranges::any_of(*present, [&](int number) { return holds(entry.numbers, number); });
    }
  }
}

void Filter::require_matches(Files files) const {
  const auto require = [&](const Entries& entries, const char* noun, auto list) {
    const auto missed = std::ranges::find(entries, false, &Entry::matched);
    if (missed == entries.end()) return;
    throw Error("There is no {} {} in {}, which has {}.", noun, missed->text, name_of(files),
                list_of(list(Contents(files, true)), "and"));
  };
  const auto number = [](int value) { return std::to_string(value); };
  for (const AntennaEntries* entries : {&taken_, &excluded_}) {
    require(entries->baselines, "baseline", [](const Contents& in) {
      return words_of(in.baselines, [](Baseline baseline) { return name_of(baseline); });
    });
    require(entries->antennas, "antenna",
            [](const Contents& in) { return numbers_with_names(in.antennas); });
  }
  if (const auto missed = std::ranges::find(stokes_, false, &Entry::matched);
      missed != stokes_.end()) {
    const std::vector<std::string> pols = words_of(Contents(files, false).pols, std::identity());
    throw Error("Stokes {} needs {} in one window, and {} has {}.", missed->text,
                products_for(missed->text), name_of(files),
                pols.empty() ? "no polarisations" : list_of(pols, "and"));
  }
  require(pols_, "polarisation",
          [](const Contents& in) { return words_of(in.pols, std::identity()); });
  require(spws_, "window", [&](const Contents& in) { return words_of(in.spws, number); });
  require(scans_, "scan", [&](const Contents& in) { return words_of(in.scans, number); });
  require(fields_, "field", [](const Contents& in) { return in.fields; });
}

bool Filter::takes(Baseline baseline, int index) const {
  using Correlations = Selection::Correlations;
  const auto& [taken, excluded] =
      bound_antennas_.at(bound_antennas_.contains(index) ? index : kAnyVariant);
  return (taken_.baselines.empty() || taken.baselines.contains(baseline)) &&
         (taken_.antennas.empty() || taken.has_an_end_of(baseline)) &&
         !excluded.baselines.contains(baseline) && !excluded.has_an_end_of(baseline) &&
         (correlations_ == Correlations::all ||
          baseline.is_auto() == (correlations_ == Correlations::autos));
}

bool Filter::takes(const Catalogue& file, ScanField scan_field) const {
  const auto has_scan = [&](const Entry& entry) { return holds(entry.numbers, scan_field.scan); };
  return (scans_.empty() || std::ranges::any_of(scans_, has_scan)) &&
         (fields_.empty() || bound_fields_.at(&file).contains(scan_field.field));
}

std::vector<WaterfallGroup::Pol> Filter::pols_in(const Band& band, bool complex) const {
  const auto lists = [](const Entries& entries, const std::string& pol) {
    return std::ranges::any_of(
        entries, [&](const Entry& entry) { return lower_case(entry.text) == lower_case(pol); });
  };
  std::vector<WaterfallGroup::Pol> pols;
  for (int pol = 0; stokes_.empty() && pol < std::ssize(band.pols); ++pol) {
    if (pols_.empty() || lists(pols_, band.pols[pol])) pols.push_back({{pol, band.pols[pol]}});
  }
  for (const char* name : {"I", "Q", "U", "V"}) {
    if (!lists(stokes_, name)) continue;
    if (const auto stokes = stokes_in(band, name, complex)) pols.push_back(*stokes);
  }
  return pols;
}

bool Filter::takes_spw(int spw) const {
  return spws_.empty() ||
         std::ranges::any_of(spws_, [&](const Entry& entry) { return holds(entry.numbers, spw); });
}

}  // namespace rfiscope
