#include "flags/edits_file.h"

#include <algorithm>
#include <fstream>

#include "core/text.h"
#include "storage/yaml_source.h"

namespace rfiscope {
namespace {

constexpr int kEditsVersion = 1;
constexpr std::uintmax_t kLongestFile = 64 << 20;

using YamlNode = YamlTree::Node;
using Kind = YamlTree::Kind;

class EditsReader {
 public:
  explicit EditsReader(const Path& path) : yaml_(path.string(), true) {}

  const YamlSource& yaml() const { return yaml_; }

  void require_keys(const YamlNode& map, const std::vector<std::string>& keys) const {
    if (map.kind() != Kind::map)
      yaml_.fail(map.mark(), fmt::format("expected the keys {}.", list_of(keys, "and")));
    const std::vector<YamlNode> entries = map.children();
    std::set<std::string> seen;
    for (std::size_t i = 0; i < entries.size(); i += 2) {
      const std::string key = entries[i].text();
      yaml_.require_new_key(key, entries[i].mark(), seen);
      if (std::ranges::count(keys, key) == 0)
        yaml_.fail(entries[i].mark(), fmt::format("unknown key '{}'; {}", key, suggest(key, keys)));
    }
  }

  Edit edit(const YamlNode& node) const {
    require_keys(node, {"label", "baseline", "index", "pol", "spw", "file", "only_in", "boxes"});
    Edit edit;
    const auto label = node["label"];
    if (!label || !YAML::convert<bool>::decode(YAML::Node(label->text()), edit.label))
      yaml_.fail(node.mark(), "an edit needs label: true or label: false.");
    if (const auto baseline = node["baseline"]) {
      const std::vector<YamlNode> pair = baseline->children();
      if (baseline->kind() != Kind::list || pair.size() != 2)
        yaml_.fail(baseline->mark(), "baseline must be two antenna numbers, such as [24, 25].");
      edit.baseline = {whole(pair[0]), pair[1].text() == "-1" ? -1 : whole(pair[1])};
    }
    if (const auto index = node["index"]) edit.index = whole(*index);
    if (const auto pol = node["pol"]) edit.pol = text(*pol);
    if (const auto spw = node["spw"]) edit.spw = whole(*spw);
    if (const auto file = node["file"]) edit.file = text(*file);
    if (const auto file = node["only_in"]) edit.only_in = base_name(file->text());
    const auto list = node["boxes"];
    if (!list || list->kind() != Kind::list)
      yaml_.fail(node.mark(), "an edit needs a list of boxes.");
    const std::vector<YamlNode> boxes = list->children();
    edit.boxes.reserve(boxes.size());
    for (const YamlNode& entry : boxes) edit.boxes.push_back(box(entry, !edit.file.empty()));
    return edit;
  }

 private:
  std::string text(const YamlNode& node) const {
    yaml_.require_utf8(node.text(), node.mark());
    return node.text();
  }

  int whole(const YamlNode& node) const {
    const std::optional<std::int64_t> number = parse_whole(node.text(), INT32_MAX - 1);
    if (!number)
      yaml_.fail(node.mark(), fmt::format("'{}' is not a whole number from 0 up.", node.text()));
    return static_cast<int>(*number);
  }

  Edit::Box box(const YamlNode& node, bool indices) const {
    const std::vector<YamlNode> ends = node.children();
    if (node.kind() != Kind::list || (ends.size() != 2 && ends.size() != 4))
      yaml_.fail(node.mark(),
                 "a box must be the first and last channel, and perhaps the first and last time.");
    const auto time = [&](const YamlNode& entry) -> double {
      if (indices) return whole(entry);
      const double jd = parse_number(entry.text()).value_or(0);
      if (jd < 1e6)
        yaml_.fail(entry.mark(),
                   fmt::format("'{}' is not a Julian date; with a file key, times are indices.",
                               entry.text()));
      return jd;
    };
    Edit::Box box{{whole(ends[0]), whole(ends[1]) - whole(ends[0]) + 1}};
    if (ends.size() == 4) box.times = {time(ends[2]), time(ends[3])};
    if (box.channels.count < 1 || box.times.value_or(Range()).width() < 0)
      yaml_.fail(node.mark(), "a box's last channel or time comes before its first.");
    return box;
  }

  YamlSource yaml_;
};

void emit_edit(YAML::Emitter& out, const Edit& edit) {
  out << YAML::BeginMap << "label" << edit.label;
  if (edit.baseline)
    out << "baseline" << YAML::Flow << std::vector{edit.baseline->ant1, edit.baseline->ant2};
  if (edit.index) out << "index" << *edit.index;
  if (edit.pol) out << "pol" << YAML::DoubleQuoted << *edit.pol;
  out << "spw" << edit.spw;
  if (!edit.file.empty()) out << "file" << YAML::DoubleQuoted << edit.file;
  if (!edit.only_in.empty()) out << "only_in" << YAML::DoubleQuoted << base_name(edit.only_in);
  out << "boxes" << YAML::BeginSeq;
  for (const auto& [channels, times] : edit.boxes) {
    out << YAML::Flow << YAML::BeginSeq << channels.first << channels.end() - 1;
    if (times) out << fmt::to_string(times->low) << fmt::to_string(times->high);
    out << YAML::EndSeq;
  }
  out << YAML::EndSeq << YAML::EndMap;
}

/// Tells which boxes of an edit touch a sample of a file.
class Toucher {
 public:
  Toucher(const Edit& edit, const Catalogue& file) : edit_(edit), file_(file) {}

  bool operator()(const Edit::Box& box) {
    const auto has_times = [&](const Axis& times) {
      if (!box.times) return true;
      return edit_.file.empty() ? times_between(times, *box.times).count > 0
                                : box.times->low < times.size();
    };
    if (!has_times(file_.times_jd)) return false;
    if (!reached_) reached_ = reached_tracks();
    return std::ranges::any_of(*reached_, [&](const std::pair<int, int>& kind) {
      return box.channels.first < file_.bands[kind.first].frequencies_hz.size() &&
             has_times(file_.timelines[kind.second].times_jd);
    });
  }

 private:
  /// Returns the band and the timeline of each track that the edit reaches.
  std::set<std::pair<int, int>> reached_tracks() const {
    std::set<std::pair<int, int>> kinds;
    for (const BaselineTrack& track : file_.tracks) {
      const Band& band = file_.bands[track.band];
      const auto reaches = [&](const std::string& pol) {
        return edit_.reaches(track.baseline, track.index, band.spw, pol);
      };
      if (std::ranges::any_of(band.pols, reaches)) kinds.emplace(track.band, track.timeline);
    }
    return kinds;
  }

  const Edit& edit_;
  const Catalogue& file_;
  std::optional<std::set<std::pair<int, int>>> reached_;
};

bool belongs(const Edit& edit, const Observation& observation) {
  // An edit with both keys follows its sidecar, even if the file and the sidecar were renamed.
  const bool any_file = edit.file.empty() || !edit.only_in.empty();
  return std::ranges::any_of(observation.files(), [&](const Catalogue* file) {
    return (any_file || edit.file == base_name(file->name)) &&
           std::ranges::any_of(edit.boxes, Toucher(edit, *file));
  });
}

}  // namespace

Edit part_within(Edit edit, const Catalogue& file) {
  if (!edit.file.empty() && edit.file != base_name(file.name)) edit.boxes.clear();
  Toucher touches(edit, file);
  std::erase_if(edit.boxes, [&](const Edit::Box& box) { return !touches(box); });
  return edit;
}

Edits read_edits(const Path& path) {
  require_readable(path);
  const std::uintmax_t bytes = std::filesystem::file_size(path);
  if (bytes > kLongestFile)
    throw Error("{} is not a file of edits; it is over 64 MB.", path.string());
  std::ifstream text(path, std::ios::binary);
  const EditsReader reader(path);
  YamlTree tree;
  const std::optional<YamlNode> root = reader.yaml().parse(text, tree);
  const std::optional<YamlNode> list = root ? (*root)["edits"] : std::nullopt;
  if (!list || list->kind() != Kind::list)
    throw Error("{} is not a file of edits; expected YAML with a list under 'edits'.",
                path.string());
  if (const auto version = (*root)["version"];
      version && parse_number(version->text()) != kEditsVersion)
    reader.yaml().fail(version->mark(),
                       fmt::format("its version is {}, and this rfiscope reads version {}.",
                                   version->text(), kEditsVersion));
  reader.require_keys(*root, {"version", "edits"});
  Edits edits;
  // Limits expansion by YAML aliases. Without them, a file has fewer boxes than characters.
  std::int64_t boxes_left = std::max<std::int64_t>(1'000'000, static_cast<std::int64_t>(bytes));
  for (const YamlNode& node : list->children()) {
    boxes_left -= std::ssize(edits.emplace_back(reader.edit(node)).boxes);
    if (boxes_left < 0) throw Error("{}: its aliases repeat too many boxes.", path.string());
  }
  return edits;
}

Edits load_edits(const Path& path, const Observation& observation,
                 std::vector<std::string>& warnings) {
  if (observation.groups().front().cube)
    throw Error("Edits do not apply to a cube; leave out --cube or --edits.");
  Edits edits = read_edits(path);
  const auto strays =
      std::ranges::count_if(edits, [&](const Edit& edit) { return !belongs(edit, observation); });
  if (strays > 0) {
    warnings.push_back(fmt::format(
        "{} of the {} in {} {} no sample of {}.", strays, count_of(std::ssize(edits), "edit"),
        path.string(), strays == 1 ? "touches" : "touch", name_of(observation.files())));
  }
  return edits;
}

std::string to_yaml(const Edits& edits) {
  YAML::Emitter out;
  out << YAML::BeginMap << "version" << kEditsVersion << "edits"
      << (edits.empty() ? YAML::Flow : YAML::Block) << YAML::BeginSeq;
  for (const Edit& edit : edits) emit_edit(out, edit);
  out << YAML::EndSeq << YAML::EndMap;
  return std::string(out.c_str()) + "\n";
}

void save_edits(const Edits& edits, const Path& path) {
  const std::string text = to_yaml(edits);
  if (text.size() > kLongestFile)
    throw Error("{} would be over 64 MB, and could not be read again; undo the last edit.",
                path.string());
  PendingFile file(path, IfExists::replace);
  file.write(text);
  file.commit();
}

}  // namespace rfiscope
