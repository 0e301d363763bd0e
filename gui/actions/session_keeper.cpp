#include "gui/actions/session_keeper.h"

#include "core/text.h"
#include "gui/text.h"

namespace rfiscope::gui {
namespace {

std::set<Path> files_of(const Workspace& workspace) {
  const std::vector<Path>& files = workspace.observation()->input().files;
  return {files.begin(), files.end()};
}

/// Lets the options that the files were opened with, such as --column, win over the stored ones.
QJsonObject with_given_options(QJsonObject stored, const QJsonObject& given) {
  const QJsonObject usual = Session().to_json()[Session::kSelection].toObject();
  for (const QString& option : given.keys()) {
    if (given[option] != usual[option]) stored[option] = given[option];
  }
  return stored;
}

}  // namespace

SessionKeeper::SessionKeeper(Workspace& workspace, PageArea& pages, PipelineActions& pipelines,
                             bool keeps_pipeline)
    : workspace_(workspace),
      pages_(pages),
      pipelines_(pipelines),
      named_pipeline_(keeps_pipeline ? std::optional(workspace.pipeline()) : std::nullopt) {
  for (QAction* action : restoring()) action->setEnabled(false);
  pause_.setSingleShot(true);
  pause_.setInterval(200);
  connect(&restore_, &QAction::triggered, this, [this] { restore(offered_); });
  connect(&restore_earlier_, &QAction::triggered, this,
          [this] { restore({{Session::kTuning, earlier_tuning_}}); });
  connect(&pause_, &QTimer::timeout, this, &SessionKeeper::save);
  connect(&workspace, &Workspace::opening, this, &SessionKeeper::save);
  connect(&workspace, &Workspace::observation_changed, this, &SessionKeeper::follow_observation);
  connect(&workspace, &Workspace::subject_changed, this, &SessionKeeper::save_soon);
  connect(&pages.view(), &WaterfallView::view_changed, this, &SessionKeeper::save_soon);
  connect(&worker_, &Worker::failed, this, [this](const QString& sentence) {
    if (!std::exchange(failed_, true))
      pages_.offer().say("This session is not being saved. " + sentence, Banner::Kind::warning);
  });
}

// Of two windows on the same files, the last to close has its changes kept.
SessionKeeper::~SessionKeeper() {
  save();
  if (path_ && !changed_.empty()) write();
}

bool SessionKeeper::holds_pipeline() {
  save();
  return path_ && !failed_ && !workspace_.is_opening() &&
         (changed_.contains(Session::kTuning) || stored_tuning_ == saved_.value(Session::kTuning));
}

Session SessionKeeper::present() const {
  const FrameSubject& subject = workspace_.subject();
  // The place is the one that has been read, since reading another may be what crashes.
  return {.pipeline = subject.pipeline,
          .pinned = subject.pinned,
          .origin = pipelines_.origin(),
          .input = workspace_.observation()->input(),
          .place = Place::of(*subject.waterfall->whole, subject.waterfall->pol),
          .page = subject.page,
          .viewport = pages_.view().viewport(Page::channels)};
}

void SessionKeeper::follow_observation() {
  const std::optional<Session> awaited = std::exchange(awaited_, std::nullopt);
  if (files_ == files_of(workspace_)) {
    if (awaited) show_view(*awaited);
    return;
  }
  files_ = files_of(workspace_);
  path_.reset();
  failed_ = false;
  saved_ = present().to_json();
  changed_.clear();
  for (QAction* action : restoring()) action->setEnabled(false);
  pages_.offer().hide();
  worker_.submit([this, files = files_, input = workspace_.observation()->input()](
                     const Progress&) -> Worker::Continuation {
    const Path path = session_path(input);
    return [=, this, stored = load_session(path)] {
      if (files != files_) return;
      path_ = path;
      offer(stored);
      stored_tuning_ = stored.value(Session::kTuning);
      if (stored.isEmpty()) {
        stored_tuning_ = saved_.value(Session::kTuning);
        write();
      }
      save();
    };
  });
}

void SessionKeeper::offer(const QJsonObject& stored) {
  offered_ = stored;
  if (workspace_.pipeline() == named_pipeline_) offered_.remove(Session::kTuning);
  if (workspace_.observation()->input().selection != Selection())
    offered_.remove(Session::kSelection);
  if (offered_.contains(Session::kSelection))
    offered_[Session::kSelection] = with_given_options(offered_[Session::kSelection].toObject(),
                                                       saved_[Session::kSelection].toObject());
  std::vector<std::string> nouns;
  for (const auto& [part, noun] :
       {std::pair(Session::kTuning, "pipeline"), std::pair(Session::kSelection, "selection"),
        std::pair(Session::kView, "place")}) {
    if (offered_.value(part) == saved_.value(part)) offered_.remove(part);
    if (offered_.contains(part)) nouns.emplace_back(noun);
  }
  earlier_tuning_ = stored.value(Session::kEarlierTuning);
  restore_earlier_.setEnabled(earlier_tuning_.isObject());
  unrestored_tuning_ = stored.value(Session::kTuning) == saved_.value(Session::kTuning)
                           ? QJsonValue()
                           : stored.value(Session::kTuning);
  if (nouns.empty()) return;
  restore_.setEnabled(true);
  pages_.offer().say(
      qt(fmt::format(
          "Your {} from last time {} kept for these data.{}", list_of(nouns, "and"),
          nouns.size() > 1 ? "were" : "was",
          restore_earlier_.isEnabled() ? " The File menu has an earlier pipeline too." : "")),
      Banner::Kind::news);
  pages_.offer().add_button("Restore", [this] { restore(offered_); });
}

void SessionKeeper::restore(const QJsonObject& parts) {
  pages_.offer().hide();
  Session session = present();
  try {
    session.take(parts);
  } catch (const std::exception& problem) {
    pages_.banner().say(problem.what(), Banner::Kind::error);
    return;
  }
  if (parts.contains(Session::kTuning)) {
    if (parts[Session::kTuning] == unrestored_tuning_) unrestored_tuning_ = {};
    pipelines_.take(session.pipeline, session.origin);
    workspace_.change_request(
        [&](FrameRequest& request) { request.subject.pinned = session.pinned; });
  }
  if (parts.contains(Session::kSelection)) {
    awaited_ = session;
    workspace_.open(session.input, {}, workspace_.predictions(), session.place);
  } else {
    workspace_.choose(session.place.in(*workspace_.observation()));
    show_view(session);
  }
}

void SessionKeeper::show_view(const Session& session) {
  pages_.show_page(session.page);
  pages_.view().set_viewport(Page::channels, session.viewport);
}

void SessionKeeper::save_soon() {
  if (!pause_.isActive()) pause_.start();
}

void SessionKeeper::save() {
  if (!path_) return;
  // A pipeline that is loaded while other files open is meant for those.
  if (workspace_.is_opening()) {
    save_soon();
    return;
  }
  const QJsonObject before = std::exchange(saved_, present().to_json());
  for (const QString& part : saved_.keys()) {
    if (saved_.value(part) != before[part] && !changed_.contains(part)) changed_ << part;
  }
  if (saved_ != before) write();
}

void SessionKeeper::write() {
  QJsonObject parts = saved_;
  QStringList changed = changed_;
  if (changed.contains(Session::kTuning) && unrestored_tuning_.isObject()) {
    parts[Session::kEarlierTuning] = unrestored_tuning_;
    changed << Session::kEarlierTuning;
  }
  worker_.submit([=, this, path = path_.value()](const Progress&) -> Worker::Continuation {
    update_session(path, parts, changed);
    return [this] { failed_ = false; };
  });
}

}  // namespace rfiscope::gui
