// Makes the Inspect page: a baseline's polarisations side by side, or its windows on one axis.

#pragma once

#include "preview/frame.h"

namespace rfiscope {

/// It shows the data as they are in the files, with the flaggers' labels, or else their residual.
class InspectPage {
 public:
  /// The joined windows are binned in time if they would not fit in `canvas_bytes`.
  void add_to(Frame& frame, Backend& backend, std::int64_t canvas_bytes, const Progress& progress);

 private:
  /// Everything that decides the pictures.
  struct Key {
    std::shared_ptr<const Waterfall> waterfall;
    std::shared_ptr<const Edits> edits;
    Pipeline flaggers;
    Inspection inspection;
    Display::Part part = Display::Part::amplitude;

    bool operator==(const Key&) const = default;
  };

  static std::vector<Picture> pictures_of(const Key& key, const Waterfall& waterfall, Span pols,
                                          Backend& backend);
  void show_polarisations(const Key& key, Backend& backend);
  void show_windows(const Key& key, Backend& backend, std::int64_t canvas_bytes,
                    const Progress& progress);

  Key key_;
  std::vector<Picture> pictures_;
  std::shared_ptr<const JoinedWindows> joined_;
  OwnObservation observation_;
};

}  // namespace rfiscope
