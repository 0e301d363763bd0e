#include "gui/state/session_file.h"

#include <QCryptographicHash>
#include <QJsonArray>
#include <QJsonDocument>

#include <set>

#include "config/pipeline_file.h"
#include "gui/state/data_directory.h"
#include "gui/text.h"

namespace rfiscope::gui {
namespace {

constexpr int kSessionVersion = 1;
constexpr int kMostSessions = 1000;
constexpr std::array kCorrelations{"all", "autos", "crosses"};

/// Returns each of the input's text options, under its name on the command line.
std::vector<std::pair<const char*, std::string*>> text_options(Input& input) {
  std::vector<std::pair<const char*, std::string*>> options{
      {"--column", &input.format.column},
      {"--dataset", &input.format.dataset},
      {"--label-dataset", &input.format.label_dataset},
      {"--axes", &input.format.axes}};
  for (const SelectionOption& option : kSelectionOptions)
    options.emplace_back(option.name, &(input.selection.*option.text));
  return options;
}

QJsonObject selection_json(Input input) {
  QJsonArray labels;
  for (const Path& path : input.labels) labels << qt(full_path(path).string());
  QJsonObject object{
      {"correlations", kCorrelations.at(static_cast<int>(input.selection.correlations))},
      {"--labels", labels},
      {"--cube", input.format.cube},
      {"--separate", input.separate}};
  if (input.format.is_signed) object["--signed"] = *input.format.is_signed;
  for (const auto& [name, text] : text_options(input)) {
    if (!text->empty()) object[name] = qt(*text);
  }
  return object;
}

void take_selection(Input& input, const QJsonObject& object) {
  input.selection.correlations =
      choice_named(object["correlations"].toString(), kCorrelations, Selection::Correlations::all);
  input.labels.clear();
  for (const auto& path : object["--labels"].toArray())
    input.labels.emplace_back(path.toString().toStdString());
  input.format.cube = object["--cube"].toBool();
  input.separate = object["--separate"].toBool();
  input.format.is_signed =
      object["--signed"].isBool() ? std::optional(object["--signed"].toBool()) : std::nullopt;
  for (const auto& [name, text] : text_options(input))
    *text = object[name].toString().toStdString();
}

Range zoom_in(const QJsonValue& ends) {
  const Range range{ends[0].toDouble(), ends[1].toDouble()};
  return range.low >= 0 && range.width() > 0 && range.low < 1 && range.width() <= 1 ? range
                                                                                    : Range{0, 1};
}

}  // namespace

QJsonObject Session::to_json() const {
  QJsonObject tuning{{"pipeline", qt(to_yaml(pipeline))}, {"origin", qt(origin)}};
  // A look at the Compare page pins the pipeline itself, which is no change to keep.
  if (pinned && *pinned != pipeline) tuning["pinned"] = qt(to_yaml(*pinned));
  return {{kTuning, tuning},
          {kSelection, selection_json(input)},
          {kView, QJsonObject{{"series", place.series},
                              {"baseline", QJsonArray{place.baseline.ant1, place.baseline.ant2}},
                              {"index", place.index},
                              {"spw", place.spw},
                              {"pol", qt(place.pol)},
                              {"page", kPages.at(static_cast<int>(page))},
                              {"rows", QJsonArray{viewport.rows.low, viewport.rows.high}},
                              {"columns", QJsonArray{viewport.cols.low, viewport.cols.high}}}}};
}

void Session::take(const QJsonObject& parts) {
  if (const QJsonValue tuning = parts[kTuning]; tuning.isObject()) {
    const auto parsed = [&](const char* key) {
      return parse_pipeline(tuning[key].toString().toStdString(), "The last session's pipeline");
    };
    pipeline = parsed("pipeline");
    pinned = tuning["pinned"].isString() ? std::optional(parsed("pinned")) : std::nullopt;
    origin = tuning["origin"].toString().toStdString();
  }
  if (parts[kSelection].isObject()) take_selection(input, parts[kSelection].toObject());
  if (const QJsonValue view = parts[kView]; view.isObject()) {
    place = {view["series"].toInt(),
             {view["baseline"][0].toInt(), view["baseline"][1].toInt()},
             view["index"].toInt(),
             view["spw"].toInt(),
             view["pol"].toString().toStdString()};
    page = choice_named(view["page"].toString(), kPages, Page::channels);
    viewport = {zoom_in(view["rows"]), zoom_in(view["columns"])};
  }
}

Path session_path(const Input& input) {
  std::set<std::string> names;
  for (const Path& file : input.files)
    names.insert(std::filesystem::weakly_canonical(full_path(file)).string());
  QCryptographicHash hash(QCryptographicHash::Sha1);
  for (const std::string& name : names) hash.addData(QByteArray::fromStdString(name + '\0'));
  return data_directory("sessions") / (hash.result().toHex().toStdString() + ".json");
}

QJsonObject load_session(const Path& path) {
  if (std::error_code missing; !std::filesystem::exists(path, missing)) return {};
  QJsonObject parts =
      QJsonDocument::fromJson(QByteArray::fromStdString(read_text(path, "session", "JSON")))
          .object();
  if (parts.take("version") != kSessionVersion)
    throw Error("{} is damaged or from a later rfiscope; delete it to start afresh.",
                path.string());
  return parts;
}

void update_session(const Path& path, const QJsonObject& parts, const QStringList& changed) {
  QJsonObject all = load_session(path);
  const bool is_new = all.isEmpty();
  for (const QString& part : parts.keys()) {
    if (changed.contains(part) || is_new) all[part] = parts[part];
  }
  all["version"] = kSessionVersion;
  PendingFile file(path, IfExists::replace);
  file.write(QJsonDocument(all).toJson().toStdString());
  file.commit();
  if (!is_new) return;
  QDir directory(path.parent_path(), "*.json", QDir::Time, QDir::Files);
  for (const QString& oldest : directory.entryList().mid(kMostSessions)) directory.remove(oldest);
}

}  // namespace rfiscope::gui
