// The functions of rfiscope._engine that open and read observations.

#include <algorithm>
#include <mutex>
#include <ranges>

#include "app/python/functions.h"
#include "app/python/opened.h"
#include "app/python/tensor.h"
#include "flags/sidecars.h"
#include "observation/observation.h"

namespace rfiscope::python {
namespace {

/// `options` alternates names (the command line's, without the dashes) and values.
Input input_of(const std::vector<std::string>& files, const std::vector<std::string>& options,
               std::optional<Path>& edits) {
  Input input{{files.begin(), files.end()}};
  for (std::size_t at = 0; at + 1 < options.size(); at += 2) {
    const std::string& name = options[at];
    const std::string& value = options[at + 1];
    if (name == "labels") input.labels.emplace_back(value);
    if (name == "edits") edits = value;
    if (name == "no_edits") input.no_edits = value == "True";
    if (name == "separate") input.separate = value == "True";
    if (name == "autos")
      input.selection.correlations =
          value == "True" ? Selection::Correlations::autos : Selection::Correlations::crosses;
    if (name == "memory") input.memory = parse_memory(value);
    if (name == "signed") input.format.is_signed = value == "True";
    if (name == "column") input.format.column = value;
    if (name == "dataset") input.format.dataset = value;
    if (name == "label_dataset") input.format.label_dataset = value;
    if (name == "axes") input.format.axes = value;
    std::string dashed = "--" + name;
    std::ranges::replace(dashed, '_', '-');
    for (const SelectionOption& option : kSelectionOptions) {
      if (option.name == dashed) input.selection.*option.text = value;
    }
  }
  return input;
}

/// Parses the Python arguments (observation, group).
std::pair<const Opened&, const WaterfallGroup&> opened_group(PyObject* arguments) {
  PyObject* capsule = nullptr;
  int group = 0;
  parse(arguments, "Oi", &capsule, &group);
  const Opened& opened = *owned<std::shared_ptr<Opened>>(capsule, kObservation);
  return {opened, opened.observation.groups().at(group)};
}

/// Returns an empty list if the file does not give the axis.
PyObject* list_of_axis(const Axis& axis) {
  return list_of(std::views::iota(0, axis.known() ? axis.size() : 0),
                 [&](int index) { return PyFloat_FromDouble(axis[index]); });
}

std::string antenna_name(const Catalogue& file, const WaterfallGroup& group, int antenna) {
  const auto variant = file.variants.find(group.index);
  const auto& names = variant != file.variants.end() && !variant->second.antenna_names.empty()
                          ? variant->second.antenna_names
                          : file.antenna_names;
  return names.contains(antenna) ? names.at(antenna) : "";
}

}  // namespace

Opened::Opened(const Input& input, const std::optional<Path>& named_edits)
    : observation(input), warnings(observation.warnings()) {
  FoundEdits found = find_edits(observation, named_edits, warnings);
  if (!found.edits.empty() && !named_edits)
    warnings.push_back(describe_use(found) + "; no_edits=True leaves them out.");
  shared = std::make_shared<ObservationState>(std::move(found.edits), input);
}

PyObject* open_observation(PyObject* arguments) {
  PyObject* files = nullptr;
  PyObject* options = nullptr;
  parse(arguments, "OO", &files, &options);
  std::optional<Path> edits;
  const Input input = input_of(texts_of(files), texts_of(options), edits);
  std::shared_ptr<Opened> opened;
  {
    const WithoutGil others;
    opened = std::make_shared<Opened>(input, edits);
  }
  const Observation& observation = opened->observation;
  PyObject* groups = list_of(observation.groups(), [](const WaterfallGroup& group) {
    PyObject* pols = list_of(group.pols, [](const WaterfallGroup::Pol& pol) {
      return PyUnicode_DecodeFSDefault(pol.name.c_str());
    });
    return Py_BuildValue("iiiNiiN", group.baseline.ant1, group.baseline.ant2, group.spw, pols,
                         group.channels.count, group.times_jd.size(),
                         PyBool_FromLong(group.complex ? 1 : 0));
  });
  PyObject* warnings = list_of(opened->warnings);
  PyObject* stamps = list_of(observation.stored_files(), [](const Path& file) {
    return list_of(FileStamp(file).state(), PyLong_FromLong);
  });
  return Py_BuildValue("NNNN", own(std::move(opened), kObservation), groups, warnings, stamps);
}

PyObject* describe(PyObject* arguments) {
  const auto [opened, group] = opened_group(arguments);
  return own(Described{describe_waterfalls(opened.observation, {&group, 1}), opened.shared},
             kDescribed);
}

PyObject* describe_with_weights(PyObject* arguments) {
  PyObject* capsule = nullptr;
  int index = 0;
  parse(arguments, "Oi", &capsule, &index);
  Opened& opened = *owned<std::shared_ptr<Opened>>(capsule, kObservation);
  const WaterfallGroup& group = opened.observation.groups().at(index);
  Described described{describe_waterfalls(opened.observation, {&group, 1}), opened.shared};
  if (opened.observation.has_weights()) {
    const WithoutGil others;
    const std::scoped_lock lock(opened.reading);
    described.waterfalls.weights = read_group(opened.observation, group, std::nullopt, {},
                                              ignore_progress, {}, {.with_weights = true})
                                       .weights;
  }
  return own(std::move(described), kDescribed);
}

PyObject* coordinates(PyObject* arguments) {
  const auto [opened, group] = opened_group(arguments);
  const std::vector<const Catalogue*>& files = opened.observation.files();
  std::vector<long> scans;
  for (const auto& [file, times] : group.segments) {
    const std::vector<ScanField>& known =
        files[file]->timelines[files[file]->tracks[group.track].timeline].scan_fields;
    for (int time = times.first; time < times.end(); ++time)
      scans.push_back(!known.empty() && known[time].scan != ScanField::kNone ? known[time].scan
                                                                             : -1);
  }
  const Catalogue& first = *files[group.segments.front().file];
  return Py_BuildValue("NNNN", list_of_axis(group.frequencies_hz),
                       list_of_axis(group.shown_axis(kColAxis)), list_of(scans, PyLong_FromLong),
                       list_of({antenna_name(first, group, group.baseline.ant1),
                                antenna_name(first, group, group.baseline.ant2)}));
}

PyObject* read_waterfall(PyObject* arguments) {
  PyObject* capsule = nullptr;
  PyObject* data_loan = nullptr;
  PyObject* labels_loan = nullptr;
  WaterfallId id;
  parse(arguments, "OiiOO", &capsule, &id.group, &id.pol, &data_loan, &labels_loan);
  Opened& opened = *owned<std::shared_ptr<Opened>>(capsule, kObservation);
  float* values = Tensor(data_loan).buffer<float>().get();
  MaskBits* labels = Tensor(labels_loan).buffer<MaskBits>().get();
  {
    const WithoutGil others;
    const std::scoped_lock lock(opened.reading);
    const Batch samples = read_group(opened.observation, opened.observation.groups().at(id.group),
                                     id.pol, opened.shared->edits)
                              .samples;
    const std::span masks(samples.masks.get(), samples.layout.samples());
    const int parts = samples.layout.complex ? 2 : 1;
    for (std::int64_t i = 0; i < samples.layout.floats(); ++i)
      values[i] = masks[i / parts] < kInvalid ? samples.values.get()[i] : NAN;
    std::ranges::transform(masks, labels, [](MaskBits bits) { return bits & kLabelled; });
  }
  return Py_NewRef(Py_None);
}

}  // namespace rfiscope::python
