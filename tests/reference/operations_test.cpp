// SciPy's and scikit-image's results.

#include <fmt/format.h>

#include "core/text.h"
#include "reference/cases.h"
#include "support/images.h"
#include "support/suite.h"

namespace rfiscope::test {
namespace {

std::vector<hdf5::Node> steps_of(const hdf5::Node& group) {
  std::vector<hdf5::Node> steps;
  while (group.has(fmt::format("step{}", steps.size()))) {
    steps.push_back(group.open(fmt::format("step{}", steps.size())));
  }
  return steps;
}

bool only_rotates_or_translates(const hdf5::Node& group) {
  const auto supported = [](const hdf5::Node& step) {
    const std::string op = step.attribute_text("op");
    return (op == "rotate" || op == "translate") && step.attribute_numbers("draw").empty();
  };
  return group.attribute_text("op") == "deform" && group.open("input").shape().size() == 2 &&
         std::ranges::all_of(steps_of(group), supported);
}

std::string keys_of(const hdf5::Node& node, std::initializer_list<const char*> names) {
  std::string text;
  for (const char* name : names) {
    const std::vector<double> numbers = node.attribute_numbers(name);
    if (!numbers.empty()) text += fmt::format("{}: [{}], ", name, fmt::join(numbers, ", "));
  }
  return text;
}

Pipeline pipeline_for(const hdf5::Node& group) {
  std::string steps;
  for (const hdf5::Node& step : steps_of(group)) {
    steps += fmt::format("{{{}: {{{}}}}}, ", step.attribute_text("op"),
                         keys_of(step, {"angle", "center", "reshape", "shift"}));
  }
  return pipeline_of(fmt::format("deform: {{{} mode: {}, steps: [{}]}}",
                                 keys_of(group, {"order", "cval"}), group.attribute_text("mode"),
                                 steps));
}

}  // namespace

class OperationsTest : public QObject {
  Q_OBJECT

  hdf5::Node file_ = hdf5::Node::open_file(data_path("operations.h5"));

 private slots:
  void matches_data() {
    QTest::addColumn<bool>("fused");
    int cases = 0;
    for (const std::string& name : case_names(file_)) {
      if (!only_rotates_or_translates(file_.open(name))) continue;
      QTest::addRow("%s fused", name.c_str()) << true;
      QTest::addRow("%s unfused", name.c_str()) << false;
      ++cases;
    }
    QCOMPARE(cases, 24);
  }

  void matches() {
    QFETCH(const bool, fused);
    const hdf5::Node group = file_.open(split(QTest::currentDataTag(), ' ').front());
    const auto inputs = read_images(group, "input", "mask", kInvalid);
    const auto expected = read_images(group, "expected", "expected_mask", kInvalid);
    std::vector<Image> images = run(backend(), pipeline_for(group), inputs, Fusion{fused}).images;
    if (!group.has("expected_mask")) std::ranges::fill(images.at(0).marks, 0);

    const auto size = [](float value) { return std::abs(value); };
    const double largest = size(std::ranges::max(expected.front().values, {}, size));
    VERIFY_NO_FAULT(difference(images, expected, {group.attribute_numbers("tol").at(0) * largest}));
  }
};

const bool kOperationsEnlisted = enlist<OperationsTest>("operations", Needs::device);

}  // namespace rfiscope::test

#include "operations_test.moc"
