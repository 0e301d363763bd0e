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

  // The tuning.
  Pipeline pipeline;
  std::optional<Pipeline> pinned;
  std::string origin;  ///< The preset or file that the pipeline was loaded from.
  /// Its selection, label files and options for reading make up that part.
  Input input;
  // The view.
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

/// A new file takes the place of the oldest, once there are a thousand.
void save_session(const Path& path, QJsonObject parts);

}  // namespace rfiscope::gui
