// The ways into the engine agree with the export. tests/python/test_agreement.py has the others.

#include <QTemporaryDir>

#include "analysis/survey.h"
#include "config/pipeline_file.h"
#include "dataset/dataset.h"
#include "formats/simulator/simulation_file.h"
#include "stages/list.h"
#include "support/images.h"
#include "support/random_stages.h"
#include "support/suite.h"
#include "workflows/export.h"

namespace rfiscope::test::agreement_test {
namespace {

Observation simulate_file(const QTemporaryDir& directory, std::uint32_t seed) {
  const Path path = directory.filePath("a.uvh5").toStdString();
  write_simulation({.antennas = 3, .channels = 48, .times = 40, .seed = seed}, path, std::nullopt,
                   IfExists::keep, ignore_progress);
  return Observation(Input{.files = {path}});
}

std::vector<Image> export_images(Observation& observation, const Pipeline& pipeline) {
  const QTemporaryDir directory;
  const Path path = directory.filePath("dataset.h5").toStdString();
  export_dataset(observation, pipeline, backend(), {.output = path}, ignore_progress);
  const Dataset dataset(path);
  std::vector<Image> images;
  images.reserve(dataset.size());
  for (std::int64_t i = 0; i < dataset.size(); ++i) images.push_back(dataset.image(i));
  return images;
}

/// Reads and runs one waterfall at a time, as the window does.
std::vector<Image> preview_images(Observation& observation, const Pipeline& pipeline) {
  const auto first_passes = std::make_shared<FirstPassCache>(observation.input());
  std::vector<Image> images;
  for (int index = 0; index < std::ssize(observation.groups()); ++index) {
    const WaterfallGroup& group = observation.groups()[index];
    for (int pol = 0; pol < group.images(); ++pol) {
      read_waterfall(observation, {index, pol}, group.layout().shape, true, ignore_progress,
                     first_passes)
          .run(backend(), {}, pipeline, [&](PipelineBatch& batch) {
            for (int i = 0; i < batch.count(); ++i) images.push_back(image_of(batch, i));
          });
    }
  }
  return images;
}

}  // namespace

class AgreementTest : public QObject {
  Q_OBJECT

 private slots:
  static void the_preview_makes_the_exports_images_on_random_pipelines() {
    const QTemporaryDir directory;
    Observation observation = simulate_file(directory, 1);
    int compared = 0;
    for (int seed = 0; seed < 60; ++seed) {
      Random random(seed);
      const std::string labelling =
          one_of(random, {"", "inject, ", "flag_loud, ", "flag_sumthreshold, flag_grow, ",
                          "inject, {flag_sumthreshold: {combine_pols: true}}, flag_loud, ",
                          "{flag_sumthreshold: {combine_pols: true}}, "});
      Pipeline pipeline = pipeline_of(labelling + random_stages(random));
      pipeline.seed = seed;
      std::vector<Image> exported;
      // A dataset cannot hold images of several shapes, or none.
      if (error_of([&] { exported = export_images(observation, pipeline); }) != "no error")
        continue;
      const std::string fault = difference(preview_images(observation, pipeline), exported, {});
      QVERIFY2(fault.empty(), (fault + "\n" + to_yaml(pipeline)).c_str());
      ++compared;
    }
    QCOMPARE_GE(compared, 40);
  }

  static void the_overview_counts_the_exports_labels() {
    const QTemporaryDir directory;
    Observation observation = simulate_file(directory, 2);
    const Survey survey =
        survey_observation(observation, {}, kDefaultMemory, nullptr, ignore_progress);
    const std::vector<Image> exported = export_images(observation, {});
    QCOMPARE(exported.size(), 2 * survey.groups.size());
    for (std::size_t group = 0; group < survey.groups.size(); ++group) {
      const std::int64_t labelled = std::ranges::count(exported[2 * group].masks, kLabelled) +
                                    std::ranges::count(exported[2 * group + 1].masks, kLabelled);
      QCOMPARE_GT(labelled, 0);
      QCOMPARE(survey.groups[group].labelled, labelled);
    }
  }

  static void a_stage_of_sample_scope_gives_a_patch_what_it_gives_the_whole() {
    Random random(3);
    const Image image = random_image(random, {40, 60}, true);
    int checked = 0;
    for (const StageType* type : all_stages()) {
      if (type->scope(Stage(*type)) != Scope::sample) continue;
      const std::string before = type->name == "standardize" ? "channels, " : "";
      const std::string stage =
          type->name == "stretch" ? "{stretch: {function: log10}}, " : type->name + ", ";
      const std::string cut = "{patches: {size: 20}}, ";
      const auto result_of = [&](const std::string& stages) {
        return run(backend(), pipeline_of(before + stages), {&image, 1}, Fusion::off).images;
      };
      VERIFY_NO_FAULT(difference(result_of(cut + stage), result_of(stage + cut), {}));
      ++checked;
    }
    QCOMPARE_GT(checked, 0);
  }

  static void a_first_pass_and_its_scope_must_be_declared_together() {
    const StageType& whole = *pipeline_of("flag_loud").stages.front().type;
    StageType without_scope = whole;
    without_scope.scope = StageType{}.scope;
    StageType without_pass = whole;
    without_pass.first_pass = nullptr;
    Observation observation(Input{});
    for (const StageType* type : {&without_scope, &without_pass})
      QVERIFY_THROWS_EXCEPTION(std::logic_error, export_images(observation, {0, {Stage(*type)}}));
  }
};

const bool kAgreementRegistered = register_suite<AgreementTest>("agreement", Needs::device);

}  // namespace rfiscope::test::agreement_test

#include "agreement_test.moc"
