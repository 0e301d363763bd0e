#include "observation/edits.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "core/text.h"

namespace rfiscope {
namespace {

/// Some times of one file, and the column of the waterfall at which they start.
struct Stretch {
  Span times;
  int column;
};

/// Keyed by both the base name and the full path of each file.
using Stretches = std::multimap<std::string_view, Stretch>;

Stretches stretches_of(const WaterfallGroup& group, std::span<const FileName> files) {
  Stretches all;
  for (int column = 0; const auto& [file, times] : group.segments) {
    for (const std::string* name : {&files[file].base, &files[file].full})
      all.emplace(*name, Stretch{times, column});
    column += times.count;
  }
  return all;
}

std::vector<Span> columns_of(const Edit& edit, const Edit::Box& box, const Stretches& stretches,
                             const WaterfallGroup& group) {
  const bool indices = box.times && !edit.file.empty();
  const Span dated = box.times && !indices ? times_between(group.times_jd, *box.times)
                                           : Span{0, group.times_jd.size()};
  if (!indices && edit.only_in.empty()) return {dated};
  std::vector<Span> columns;
  const auto [first, end] = stretches.equal_range(edit.only_in.empty() ? edit.file : edit.only_in);
  for (const auto& [name, stretch] : std::ranges::subrange(first, end)) {
    Span own = stretch.times;
    if (indices)
      own =
          own.within({static_cast<int>(box.times->low), static_cast<int>(box.times->width()) + 1});
    columns.push_back(dated.within({stretch.column + own.first - stretch.times.first, own.count}));
  }
  return columns;
}

/// Calls `visit(offset, label)` for each painted sample of a polarisation, in the edits' order.
template <class Visit>
void for_each_painted(const Edits& edits, const Stretches& stretches, const WaterfallGroup& group,
                      const std::string& pol, const Visit& visit) {
  const Shape shape = group.layout().shape;
  for (const Edit& edit : edits) {
    if (!edit.reaches(group.baseline, group.index, group.spw, pol)) continue;
    for (const Edit::Box& box : edit.boxes) {
      const Span rows = box.channels.within(group.channels);
      if (rows.count == 0) continue;
      for (const Span cols : columns_of(edit, box, stretches, group)) {
        for (int row = rows.first; row < rows.end() && cols.count > 0; ++row) {
          const std::int64_t first = shape.offset({row - group.channels.first, cols.first});
          for (std::int64_t at = first; at < first + cols.count; ++at) visit(at, edit.label);
        }
      }
    }
  }
}

}  // namespace

bool Edit::reaches(Baseline its_baseline, int its_index, int its_spw,
                   const std::string& its_pol) const {
  const bool reversed = baseline && baseline != its_baseline;
  if (reversed && baseline != its_baseline.reversed()) return false;
  // XY of 1-0 is YX of 0-1.
  const std::string name = reversed ? std::string(its_pol.rbegin(), its_pol.rend()) : its_pol;
  return spw == its_spw && index.value_or(its_index) == its_index &&
         (!pol || lower_case(*pol) == lower_case(name));
}

Edits edits_for(const Observation& observation, const WaterfallGroup& group, int pol,
                std::span<const Rectangle> rectangles, bool label, Edit::Reach reach) {
  Edit edit{.label = label, .spw = group.spw};
  if (reach != Edit::Reach::baselines) {
    if (group.baseline.known()) edit.baseline = group.baseline;
    if (!group.baseline.known() || group.variant) edit.index = group.index;
  }
  std::map<std::string, Edit> by_file;
  const auto add = [&](const std::string& file, Span channels, std::optional<Range> times) {
    Edit& own = by_file.try_emplace(file, edit).first->second;
    own.file = file;
    own.boxes.push_back({{group.channels.first + channels.first, channels.count}, times});
  };
  for (const auto& [channels, span] : rectangles) {
    if (!span || group.baseline.known()) {
      add("", channels,
          span ? std::optional(Range{group.times_jd[span->first], group.times_jd[span->end() - 1]})
               : std::nullopt);
      continue;
    }
    const WaterfallGroup part = group.part({0, span->first}, {1, span->count});
    for (const Segment& segment : part.segments)
      add(base_name(observation.files()[segment.file]->name), channels,
          Range{1.0 * segment.times.first, segment.times.end() - 1.0});
  }
  Edits edits;
  for (auto& [file, own] : by_file) {
    // A stroke on a Stokes parameter is kept as strokes on its products.
    for (const WaterfallGroup::Product& product : group.pols[pol].products()) {
      if (reach == Edit::Reach::waterfall && !product.name.empty()) own.pol = product.name;
      edits.push_back(own);
      if (!own.pol) break;
    }
  }
  return edits;
}

void split_label_info(std::span<MaskBits> masks, LabelInfo* __restrict label_info,
                      bool keep_own_flags) {
  const MaskBits labelling = kLabelled | (keep_own_flags ? kOwnFlag : 0);
  for (MaskBits& mask_bits : masks) {
    *label_info++ = (mask_bits & kLabelled) != 0 ? (mask_bits & kStrengthBits) | kTrue : 0;
    mask_bits = (mask_bits & kInvalid) | ((mask_bits & labelling) != 0 ? kLabelled : 0);
  }
}

void paint(const Edits& edits, std::span<const FileName> files, const WaterfallGroup& group,
           int pol, MaskBits* masks, LabelInfo* label_info) {
  if (edits.empty()) return;
  const Stretches stretches = stretches_of(group, files);
  const auto set = [&](std::int64_t at, bool label) {
    masks[at] = (masks[at] & kInvalid) | (label ? kLabelled : 0);
    label_info[at] = (label_info[at] & ~kPainted) | (label ? kPaintedOn : kPaintedOff);
  };
  const std::vector<WaterfallGroup::Product> products = group.pols[pol].products();
  if (products.size() == 1) {
    for_each_painted(edits, stretches, group, products.front().name, set);
    return;
  }
  // A Stokes parameter is labelled if either product is, and so is cleared only where both are.
  std::vector<std::array<LabelInfo, 2>> strokes(group.layout().samples());
  for (const int i : {0, 1}) {
    for_each_painted(edits, stretches, group, products[i].name, [&](std::int64_t at, bool label) {
      strokes[at].at(i) = label ? kPaintedOn : kPaintedOff;
    });
  }
  for (std::int64_t at = 0; const auto [first, second] : strokes) {
    if (first == kPaintedOn || second == kPaintedOn) set(at, true);
    if (first == kPaintedOff && second == kPaintedOff) set(at, false);
    ++at;
  }
}

}  // namespace rfiscope
