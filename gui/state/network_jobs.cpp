#include "gui/state/network_jobs.h"

#include "gui/preferences.h"
#include "gui/text.h"

namespace rfiscope::gui {

NetworkJobs::NetworkJobs(Workspace& workspace)
    : workspace_(workspace), python_(Preferences().python()) {
  for (const Worker* worker : {&trainer_, &ranker_, &loader_, &saver_}) {
    connect(worker, &Worker::failed, this, &NetworkJobs::failed);
    connect(worker, &Worker::gpu_failed, this, [this](const QString& cause) {
      device_ = Device::cpu;
      workspace_.leave_gpu(cause);
      emit failed(cause + ", so that was not finished; start it again, and the CPU will do it.");
    });
  }
}

bool NetworkJobs::unsaved() const {
  const std::optional<NetworkUse>& use = workspace_.subject().network;
  return use && use->network.file().empty() && use->network != saved_ && !saver_.busy();
}

void NetworkJobs::show(const NetworkUse& use) {
  saved_.reset();
  workspace_.change_request([&](FrameRequest& request) {
    request.subject.network = use;
    request.subject.page = Page::network;
  });
}

void NetworkJobs::start_training(bool compares, const TrainingEffort& effort,
                                 Splitting::By held_out) {
  const Input input = workspace_.observation()->input();
  TrainOptions options{.effort = effort,
                       .seeds = compares ? TrainOptions::kComparisonSeeds : 1,
                       .memory = {input.memory},
                       .edits = *workspace_.edits().edits()};
  options.splitting.by = held_out;
  std::vector<NamedPipeline> pipelines{{"B", workspace_.pipeline()}};
  if (compares) pipelines.insert(pipelines.begin(), {"A", workspace_.subject().pinned.value()});
  trainer_.submit([=, this, number = ++trainings_, maker = workspace_.maker(), python = python_,
                   device = device_](const Progress& progress) -> Worker::Continuation {
    const Network::Host host(python, device);
    Observation observation(input, part_of(progress, 0, 0));
    const auto post_loss = [&](const Loss& loss) {
      trainer_.post([=, this] {
        if (number == trainings_) emit learned(loss);
      });
    };
    return [=, this,
            report = train_networks(observation, pipelines, host, *maker(), options, post_loss,
                                    progress)] {
      if (!compares) show({report.results.front().runs.front().network});
      emit trained(report);
    };
  });
  emit training_started(static_cast<int>(pipelines.size()), effort.steps);
}

void NetworkJobs::start_loading(const Path& path, bool keeps_pipeline,
                                std::optional<double> threshold) {
  loader_.submit([=, this, python = python_,
                  device = device_](const Progress& progress) -> Worker::Continuation {
    return [=, this, network = Network::load({python, device}, path, progress)] {
      const bool replaces = !keeps_pipeline && !suits(workspace_.pipeline(), network);
      if (replaces) workspace_.replace_pipeline(network.pipeline().value());
      show(NetworkUse::with_threshold(network, threshold));
      if (replaces)
        emit done(qt(fmt::format("The pipeline is now that of {}; Ctrl+Z brings yours back.",
                                 network.name())));
    };
  });
}

void NetworkJobs::start_saving(const Path& path) {
  saver_.submit([=, this, use = workspace_.subject().network.value(),
                 in_use = workspace_.protected_paths()](
                    const Progress& progress) -> Worker::Continuation {
    require_distinct(path, in_use);
    PendingFile file(path, IfExists::replace);
    use.network.save(file, use.threshold, progress);
    return [=, this] {
      saved_ = use.network;
      emit done(qt(fmt::format("Saved the network to {}, with its pipeline and the threshold {}.",
                               path.string(), use.threshold)));
    };
  });
  emit done("Saving the network, which takes some seconds…");
}

void NetworkJobs::start_ranking() {
  const std::shared_ptr<const Observation> shown = workspace_.observation();
  const FlagOptions options{.scored = true,
                            .memory = {shown->input().memory},
                            .edits = *workspace_.edits().edits(),
                            .network = workspace_.subject().network,
                            .scored_as_in_training = true};
  ranker_.submit([=, this, maker = workspace_.maker(), pipeline = workspace_.pipeline()](
                     const Progress& progress) -> Worker::Continuation {
    Observation observation(shown->input(), part_of(progress, 0, 0));
    return
        [=, this, report = flag_observation(observation, pipeline, *maker(), options, progress)] {
          const std::optional<NetworkUse>& use = workspace_.subject().network;
          if (workspace_.observation() == shown && use && use->network == options.network->network)
            emit ranked(report.disagreements);
        };
  });
}

}  // namespace rfiscope::gui
