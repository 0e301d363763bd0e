// Computes the window's frames on its own thread. If they are slow, it makes drafts meanwhile.

#pragma once

#include <QTimer>

#include "gui/state/worker.h"
#include "preview/drafter.h"

namespace rfiscope::gui {

class FrameSource : public QObject {
  Q_OBJECT

 public:
  FrameSource();

  /// Forgets the request. `on_cpu` allows drafts.
  void use(std::shared_ptr<Previewer> previewer, bool on_cpu);
  /// The request's probe is replaced by the one that was last set.
  void ask(FrameRequest request);
  void set_probe(const Probe& probe);

  bool busy() const { return worker_.busy() || refine_.isActive(); }
  Worker& worker() { return worker_; }

 signals:
  /// `current` says whether it answers the last request.
  void frame_ready(const Frame& frame, bool current);
  void profiles_ready(const std::shared_ptr<const Profiles>& profiles);
  /// Null takes the last draft away.
  void draft_ready(const std::shared_ptr<const Draft>& draft);

 private:
  void submit(bool only_probe);
  void take(const Frame& frame, const FrameRequest& asked, bool only_probe);
  void take_note_of(const Frame& frame);
  bool can_draft() const;
  void submit_draft(bool shown);

  std::shared_ptr<Previewer> previewer_;
  bool on_cpu_ = false;
  FrameRequest request_;
  bool answered_ = false;
  FrameSubject last_subject_;  ///< The subject of the last frame.
  bool shows_whole_ = false;   ///< Whether that frame showed all of its waterfall.
  /// How long a frame took after a change of each stage. "" is for the waterfall's first frame.
  std::map<std::string, double> frame_ms_;
  QTimer refine_;    ///< Starts the whole frame when a drag pauses.
  QTimer rehearse_;  ///< Makes a draft that is not shown, so that the first of a drag is quick.
  /// Returns freed memory to the system. Each thread's heap would else keep the most it ever held.
  QTimer tidy_;
  Drafter drafter_;
  Worker tidier_;
  Worker draft_worker_{Worker::WhenReplaced::stopped_late};
  Worker worker_{Worker::WhenReplaced::stopped_late};
};

}  // namespace rfiscope::gui
