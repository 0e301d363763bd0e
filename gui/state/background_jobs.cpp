#include "gui/state/background_jobs.h"

#include <QClipboard>
#include <QGuiApplication>

#include "gui/preferences.h"
#include "gui/text.h"

namespace rfiscope::gui {

BackgroundJobs::BackgroundJobs(Workspace& workspace) : workspace_(workspace) {
  for (const Worker* worker : {&exporter_, &fitter_, &saver_}) {
    connect(worker, &Worker::failed, this, &BackgroundJobs::failed);
    connect(worker, &Worker::gpu_failed, this, [this](const QString& cause) {
      workspace_.leave_gpu(cause);
      emit failed(cause + ", so that was not finished; start it again, and the CPU will do it.");
    });
  }
}

FlagOptions BackgroundJobs::flag_options(const std::optional<Path>& output) const {
  return {.output = output,
          .existing = IfExists::replace,
          .in_place = !output,
          .memory = {workspace_.observation()->input().memory},
          .edits = *workspace_.edits().edits(),
          .predictions = workspace_.predictions()};
}

void BackgroundJobs::start_export(const Selection& selection, const Pipeline& pipeline,
                                  ExportOptions options, const std::optional<Path>& flags) {
  const Input whole = workspace_.observation()->input();
  Input input = whole;
  input.selection = selection;
  options.memory = {input.memory};
  options.edits = *workspace_.edits().edits();
  exporter_.submit([=, this, maker = workspace_.maker(), in_use = workspace_.protected_paths(),
                    flagging = flag_options(flags), flaggers = workspace_.pipeline()](
                       const Progress& progress) -> Worker::Continuation {
    require_distinct(options.output, in_use);
    if (flags) require_distinct(*flags, in_use);
    const double share = flags ? 0.6 : 1;
    std::optional<Observation> observation(std::in_place, input, part_of(progress, 0, 0));
    const ExportReport report =
        export_dataset(*observation, pipeline, *maker(), options, part_of(progress, 0, share));
    std::string summary = report.summary();
    std::vector<std::string> warnings = report.warnings;
    // The dataset is there now, and is reported whatever becomes of the flags.
    try {
      if (flags) {
        observation.emplace(whole, part_of(progress, share, share));
        summary += "\n" + flag_observation(*observation, flaggers, *maker(), flagging,
                                           part_of(progress, share, 1))
                              .summary(flagging);
      }
    } catch (const Cancelled&) {
      warnings.emplace_back("The flags were cancelled, and are not saved.");
    } catch (const std::exception& problem) {
      warnings.push_back(std::string("The flags are not saved. ") + problem.what());
    }
    return [=, this] {
      emit done(qt(summary), warnings);
      emit exported(options.output);
    };
  });
}

void BackgroundJobs::start_saving_flags(const std::optional<Path>& output) {
  const std::shared_ptr<const Observation> shown = workspace_.observation();
  const Input& input = shown->input();
  if (!output) workspace_.surveys().worker().cancel();  // Its reading would keep the files locked.
  FlagOptions options = flag_options(output);
  options.network = workspace_.shown_network();
  if (options.network) options.predictions.reset();
  exporter_.submit([=, this, maker = workspace_.maker(), pipeline = workspace_.pipeline(),
                    in_use = workspace_.protected_paths()](
                       const Progress& progress) -> Worker::Continuation {
    if (output) require_distinct(*output, in_use);
    // The user judged the edits and predictions against the files as they were when opened.
    if (!output) shown->require_unchanged();
    Observation observation(input, part_of(progress, 0, 0));
    const FlagReport report = flag_observation(observation, pipeline, *maker(), options, progress);
    return [=, this] {
      if (!output && workspace_.observation() == shown) workspace_.reopen(input);
      emit done(qt(report.summary(options)), report.warnings);
    };
  });
}

void BackgroundJobs::start_fit(FitTo scope, FitRanges ranges) {
  fitter_.submit(
      [this, scope, ranges, maker = workspace_.maker(), open = workspace_.observation(),
       subject = workspace_.subject()](const Progress& progress) -> Worker::Continuation {
        const Input& input = open->input();
        const std::unique_ptr<Backend> backend = maker();
        Fit fit;
        if (scope == FitTo::observation) {
          Observation observation(input, part_of(progress, 0, 0));
          fit = fit_to_observation(observation, subject.pipeline, *backend, {input.memory},
                                   *subject.edits, progress, ranges);
        } else {
          const PipelineRunner runner = [&](const Pipeline& pipeline, const BatchVisitor& visitor,
                                            const Progress& in_run) {
            subject.waterfall->run(*backend, *subject.edits, pipeline, visitor, in_run);
          };
          fit = fit_pipeline(subject.pipeline, runner, subject.waterfall->name(), progress, ranges);
        }
        return [this, fit, open, before = subject.pipeline] {
          if (workspace_.pipeline() != before || workspace_.observation() != open) {
            emit failed("The pipeline or the data were changed during the fit; fit it again.");
            return;
          }
          workspace_.replace_pipeline(fit.pipeline);
          emit done(qt(fit.summary));
        };
      });
}

void BackgroundJobs::start_saving(const Path& output, const char* noun,
                                  std::function<void(PendingFile&)> write) {
  saver_.submit([=, this, write = std::move(write),
                 in_use = workspace_.protected_paths()](const Progress&) -> Worker::Continuation {
    require_distinct(output, in_use);
    PendingFile file(output, IfExists::replace);
    write(file);
    return [=, this] { emit done(qt(fmt::format("Saved the {} to {}.", noun, output.string()))); };
  });
}

void BackgroundJobs::start_noting_files() {
  saver_.submit(
      [files = workspace_.observation()->input().files](const Progress&) -> Worker::Continuation {
        QStringList paths;
        for (const Path& file : files)
          paths << qt(std::filesystem::absolute(file).lexically_normal().string());
        if (!paths.empty()) Preferences().add_recent(paths);
        return {};
      });
}

void BackgroundJobs::start_copying(std::function<QImage()> paint) {
  saver_.submit([this, paint = std::move(paint)](const Progress&) -> Worker::Continuation {
    return [this, image = paint()] {
      QGuiApplication::clipboard()->setImage(image);
      emit done("Copied the figure.");
    };
  });
}

}  // namespace rfiscope::gui
