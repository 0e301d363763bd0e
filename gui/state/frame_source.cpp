#include "gui/state/frame_source.h"

#include <malloc.h>

#include <algorithm>

namespace rfiscope::gui {
namespace {

/// With the time to draw it, a slower frame would be more than 50 ms behind the mouse.
constexpr double kSlowFrameMs = 30;

/// Returns the name of the first stage that differs, or else an empty string.
std::string changed_stage(const Pipeline& before, const Pipeline& after) {
  const auto changed = std::ranges::mismatch(before.stages, after.stages).in2;
  return changed == after.stages.end() ? "" : changed->name;
}

}  // namespace

FrameSource::FrameSource() {
  refine_.setSingleShot(true);
  refine_.setInterval(80);
  rehearse_.setSingleShot(true);
  rehearse_.setInterval(300);
  connect(&refine_, &QTimer::timeout, this, [this] { submit(false); });
  connect(&rehearse_, &QTimer::timeout, this, [this] {
    if (answered_ && can_draft()) submit_draft(false);
  });
  tidy_.setSingleShot(true);
  tidy_.setInterval(2000);
  connect(&tidy_, &QTimer::timeout, this, [this] {
    tidier_.submit([](const Progress&) -> Worker::Continuation {
      malloc_trim(0);
      return {};
    });
  });
  connect(&worker_, &Worker::failed, this, [this] { emit draft_ready(nullptr); });
}

void FrameSource::use(std::shared_ptr<Previewer> previewer, bool on_cpu) {
  refine_.stop();
  previewer_ = std::move(previewer);
  on_cpu_ = on_cpu;
  request_ = {};
  answered_ = false;
}

bool FrameSource::can_draft() const {
  const auto is_slow = [](const auto& entry) { return entry.second > kSlowFrameMs; };
  return on_cpu_ && shows_whole_ && request_.subject.waterfall == last_subject_.waterfall &&
         std::ranges::any_of(frame_ms_, is_slow) && Drafter::suits(request_.subject);
}

void FrameSource::ask(FrameRequest request) {
  request.probe = request_.probe;
  const FrameSubject before = std::exchange(request_, std::move(request)).subject;
  answered_ = false;
  const Pipeline& pipeline = request_.subject.pipeline;
  if (pipeline == before.pipeline && request_.subject != before) emit draft_ready(nullptr);

  const auto known = frame_ms_.find(changed_stage(before.pipeline, pipeline));
  if (pipeline == before.pipeline || !can_draft() ||
      (known != frame_ms_.end() && known->second <= kSlowFrameMs)) {
    submit(false);
    return;
  }
  // The whole frame waits, since it would take the processors from the drafts.
  if (worker_.busy()) worker_.cancel();
  submit_draft(true);
  refine_.start();
}

// The cursor must neither restart a slow frame nor retry one that has failed.
void FrameSource::set_probe(const Probe& probe) {
  if (std::exchange(request_.probe, probe) != probe && answered_ && !busy()) submit(true);
}

void FrameSource::submit(bool only_probe) {
  refine_.stop();
  worker_.submit([this, only_probe, request = request_,
                  previewer = previewer_](const Progress& progress) -> Worker::Continuation {
    return [=, this, frame = previewer->frame(request, progress)] {
      take(frame, request, only_probe);
    };
  });
}

void FrameSource::take(const Frame& frame, const FrameRequest& asked, bool only_probe) {
  FrameRequest wanted = request_;
  wanted.probe = asked.probe;
  answered_ = wanted == asked;
  take_note_of(frame);
  // Reads on, or catches up with the cursor, unless that would replace a queued whole frame.
  if (answered_ && !busy() && (frame.share_drawn < 1 || request_ != asked))
    submit(frame.share_drawn == 1);
  if (only_probe) {
    emit profiles_ready(frame.profiles);
    return;
  }
  if (answered_) {
    if (draft_worker_.busy()) draft_worker_.cancel();
    rehearse_.start();
  }
  if (!tidy_.isActive()) tidy_.start();
  if (frame.subject == request_.subject) emit draft_ready(nullptr);
  emit frame_ready(frame, answered_);
}

void FrameSource::take_note_of(const Frame& frame) {
  const FrameSubject before = std::exchange(last_subject_, frame.subject);
  shows_whole_ = frame.in_tiles || last_subject_.waterfall->is_whole();
  if (last_subject_.waterfall != before.waterfall) {
    frame_ms_ = {{"", frame.compute_ms}};
  } else if (last_subject_.pipeline != before.pipeline) {
    frame_ms_[changed_stage(before.pipeline, last_subject_.pipeline)] = frame.compute_ms;
  }
}

void FrameSource::submit_draft(bool shown) {
  draft_worker_.submit([this, shown,
                        request = request_](const Progress& progress) -> Worker::Continuation {
    return [=, this, draft = std::make_shared<const Draft>(drafter_.draft(request, progress))] {
      if (shown && busy() && !answered_ && request.subject.waterfall == request_.subject.waterfall)
        emit draft_ready(draft);
    };
  });
}

}  // namespace rfiscope::gui
