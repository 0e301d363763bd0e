// NumPy's, SciPy's and scikit-image's results.

#include <fmt/ranges.h>

#include "core/text.h"
#include "reference/cases.h"
#include "stages/deform.h"
#include "support/images.h"
#include "support/suite.h"

namespace rfiscope::test::operations_test {
namespace {

std::vector<hdf5::Node> steps_of(const hdf5::Node& group) {
  std::vector<hdf5::Node> steps;
  while (group.has(fmt::format("step{}", steps.size()))) {
    steps.push_back(group.open(fmt::format("step{}", steps.size())));
  }
  return steps;
}

/// A case's attributes have the names of our keys.
std::string yaml_of(const hdf5::Node& node) {
  const std::string op = node.attribute_text("op");
  std::string keys;
  for (const char* name :
       {"alpha", "angle", "axes", "center", "cval", "factor", "inverse", "length", "order",
        "probability", "reshape", "scale_integers", "shape", "shift", "sigma", "taps"}) {
    const std::vector<double> numbers = node.attribute_numbers(name);
    if (!numbers.empty()) keys += fmt::format("{}: [{}], ", name, fmt::join(numbers, ", "));
  }
  if (op == "fft") {
    keys +=
        fmt::format("kind: {}, norm: {}", node.attribute_text("kind"), node.attribute_text("norm"));
  }
  if (op == "deform") {
    keys += fmt::format("mode: {}, steps: [", node.attribute_text("mode"));
    for (const hdf5::Node& step : steps_of(node)) keys += yaml_of(step) + ", ";
    keys += "]";
  }
  return fmt::format("{{{}: {{{}}}}}", op, keys);
}

std::vector<Image> images_of(const hdf5::Node& group, const char* values, const char* mask,
                             MaskBits mask_bits) {
  const hdf5::Node dataset = group.open(values);
  Planar planar = dataset.shape().size() == 3 ? Planar::cube : Planar::none;
  if (planar == Planar::cube && group.attribute_text("op") == "rescale") planar = Planar::last;
  if (planar == Planar::cube && H5Tget_class(dataset.type()) == H5T_INTEGER) planar = Planar::parts;
  return read_images(group, values, mask, mask_bits, planar);
}

Result result_of(const hdf5::Node& group, MaskBits mask_as, Fusion fusion) {
  WaterfallInfo info;
  const hdf5::Handle type = group.open("input").type();
  if (H5Tget_class(type) == H5T_INTEGER)
    info.integers = {8 * static_cast<int>(H5Tget_size(type)), H5Tget_sign(type) == H5T_SGN_2};
  PipelineBatch batch = batch_of(backend(), images_of(group, "input", "mask", mask_as), info);
  const Pipeline pipeline = pipeline_of(yaml_of(group));

  stages::GivenDraws given;
  for (int index = 0; const hdf5::Node& step : steps_of(group)) {
    for (const double draw : step.attribute_numbers("draw")) given.chances[index] = draw;
    if (step.has("noise")) given.noise[index] = step.open("noise").read<float>();
    ++index;
  }
  if (given.chances.empty() && given.noise.empty()) return run(pipeline, batch, fusion);
  stages::apply_deform(pipeline.stages.front(), batch, given);
  return run({}, batch, fusion);
}

}  // namespace

class OperationsTest : public QObject {
  Q_OBJECT

  hdf5::Node file_ = hdf5::Node::open_file(data_path("operations.h5"));

 private slots:
  void matches_data() {
    QTest::addColumn<bool>("fused");
    QCOMPARE(case_names(file_).size(), 121);
    for (const std::string& name : case_names(file_)) {
      QTest::addRow("%s fused", name.c_str()) << true;
      QTest::addRow("%s unfused", name.c_str()) << false;
    }
  }

  void matches() {
    QFETCH(const bool, fused);
    const hdf5::Node group = file_.open(split(QTest::currentDataTag(), ' ').front());
    const auto expected = images_of(group, "expected", "expected_mask", kInvalid);
    Result result = result_of(group, kInvalid, Fusion{fused});
    const double tolerance = group.attribute_numbers("tol").at(0) * largest_of(expected);
    VERIFY_NO_FAULT(difference(result.images, expected, {tolerance}));

    const std::vector<double> steps = group.attribute_numbers("step");
    for (std::size_t i = 0; i < steps.size(); ++i) {
      const auto axis = static_cast<int>(group.attribute_numbers("axes")[i]);
      const AxisMap axis_map = result.axis_maps[0].at(expected[0].layout.first_axis() + axis);
      const double step = group.attribute_numbers("expected_step")[i];
      const double origin = group.attribute_numbers("expected_origin")[i];
      QVERIFY(std::abs(axis_map.step / steps[i] - step) <= 1e-12 * step);
      QVERIFY(std::abs(axis_map.first / steps[i] - origin) <= 1e-12 * std::abs(origin));
    }
  }

  void labels_move_as_the_mask_does() {
    int cases = 0;
    for (const std::string& name : case_names(file_)) {
      const hdf5::Node group = file_.open(name);
      const std::string op = group.attribute_text("op");
      if (!group.has("mask") || (op != "deform" && op != "decimate" && op != "rescale")) continue;
      const Image moved = result_of(group, kLabelled, Fusion::on).images.at(0);
      const Image expected = images_of(group, "expected", "expected_mask", kLabelled).at(0);
      for (std::size_t i = 0; i < moved.masks.size(); ++i) {
        // What comes from outside is invalid, and is not RFI.
        QVERIFY2((moved.masks[i] == kInvalid ? kLabelled : moved.masks[i]) == expected.masks[i],
                 name.c_str());
      }
      ++cases;
    }
    QVERIFY(cases > 50);
  }
};

const bool kOperationsRegistered = register_suite<OperationsTest>("operations", Needs::device);

}  // namespace rfiscope::test::operations_test

#include "operations_test.moc"
