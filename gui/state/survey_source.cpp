#include "gui/state/survey_source.h"

#include "observation/waterfall_stream.h"
#include "preview/budget.h"

namespace rfiscope::gui {
namespace {

// The largest observations, in samples, that are surveyed unasked.
constexpr std::int64_t kSurveyOnOpening = 1 << 27;
constexpr std::int64_t kSurveyAfterStroke = 1 << 23;

}  // namespace

SurveySource::SurveySource(const BackendMaker& maker) : maker_(maker) {
  connect(&worker_, &Worker::failed, this, [this](const QString& sentence) {
    if (wanted_) emit failed(sentence, -1);
  });
}

void SurveySource::start(const Observation& observation, std::shared_ptr<const Edits> edits,
                         std::shared_ptr<FirstPassCache> first_passes) {
  first_passes_ = std::move(first_passes);
  input_ = observation.input();
  samples_ = samples_of(observation.groups());
  edits_ = std::move(edits);
  survey_.reset();
  stale_ = true;
  ++runs_;
  wanted_ || samples_ <= kSurveyOnOpening ? run() : worker_.cancel();
}

void SurveySource::set_edits(std::shared_ptr<const Edits> edits) {
  if (edits == edits_) return;
  edits_ = std::move(edits);
  stale_ = true;
  if (wanted_ || samples_ <= kSurveyAfterStroke || worker_.busy()) run();
}

void SurveySource::set_wanted(bool wanted, const Pipeline& pipeline) {
  const bool was_wanted = std::exchange(wanted_, wanted);
  if (!wanted) return;
  Pipeline flaggers = surveyed_stages(pipeline);
  const bool changed = flaggers != flaggers_;
  flaggers_ = std::move(flaggers);
  stale_ = stale_ || changed;
  if (changed || (!was_wanted && stale_ && !(worker_.busy() && runs_full_))) run();
}

void SurveySource::run() {
  if (!first_passes_) return;
  runs_full_ = wanted_;
  worker_.submit([this, number = ++runs_, full = wanted_, input = input_, edits = edits_,
                  maker = maker_, flaggers = flaggers_,
                  first_passes = first_passes_](const Progress& progress) -> Worker::Continuation {
    const auto tell = [=, this](const Survey& survey) {
      worker_.post([=, this] { take(number, full, survey); });
    };
    Observation observation(input, part_of(progress, 0, 0));
    const std::int64_t memory = survey_bytes_within(input.memory);
    const std::unique_ptr<Backend> backend = full ? maker() : nullptr;
    std::optional<SurveyEngine> engine;
    if (full) {
      if (backend->uses_host_memory()) backend->set_batch_bytes(Memory{memory}.batch_bytes());
      engine.emplace(*backend, flaggers, *first_passes);
    }
    tell(survey_observation(observation, *edits, memory, engine ? &*engine : nullptr, progress,
                            tell));
    return {};
  });
}

void SurveySource::take(int number, bool full, Survey survey) {
  if (number != runs_ || (survey_ && survey_->complete && !survey.complete && (is_full_ || !full)))
    return;
  is_full_ = full;
  stale_ = !survey.complete || !full;
  survey_ = std::make_shared<Survey>(std::move(survey));
  emit changed();
}

}  // namespace rfiscope::gui
