// What the window keeps of its work on one observation, and the file that it is kept in.

#pragma once

#include <QJsonObject>

#include "gui/state/place.h"
#include "preview/picture.h"

namespace rfiscope::gui {

/// A session has these three parts. Each is stored, compared and restored as a whole.
struct Session {
  static constexpr auto kTuning = "tuning";
  static constexpr auto kSelection = "selection";
  static constexpr auto kView = "view";
  /// Where the stored tuning is kept if the user changes the pipeline without having restored it.
  static constexpr auto kEarlierTuning = "earlier tuning";

  // The tuning:
  Pipeline pipeline;
  std::optional<Pipeline> pinned;
  std::string origin;  ///< The preset or file that the pipeline was loaded from.
  // The selection:
  Input input;  ///< Only its selection, its label files and its options for reading are stored.
  // The view:
  Place place;
  Page page = Page::channels;
  Viewport viewport;

  QJsonObject to_json() const;
  /// Takes over the parts that `parts` has. Throws an Error if a pipeline cannot be read.
  void take(const QJsonObject& parts);
};

/// Returns the file for these observations' session, whatever their order and however named.
Path session_path(const Input& input);

/// Returns the parts, which are none if there is no file. Throws an Error if it cannot be read.
QJsonObject load_session(const Path& path);

/// Writes the parts named in `changed`, and leaves the file's others, which another window may have
/// written. A new file gets all the parts. Only the newest thousand session files are kept.
void update_session(const Path& path, const QJsonObject& parts, const QStringList& changed);

}  // namespace rfiscope::gui
