// Collects the labels of a flagging pass, and saves them once the pass is complete.

#pragma once

#include "flags/in_place.h"
#include "flags/uvflag_writer.h"
#include "workflows/flagging.h"

namespace rfiscope {

/// Saves in place, as UVFlag, as .npy or not at all, as the options say.
class FlagSaver {
 public:
  /// Throws for any problem that can be found before the pass. Saving in place locks the files now.
  FlagSaver(Observation& observation, const FlagOptions& options);

  /// `id` counts the observation's groups. A Stokes parameter's flags go to both its products.
  void put(WaterfallId id, const Tile& tile, const MaskBits* masks, MaskBits counted);
  void write(const std::string& history, const Progress& progress);

 private:
  void prepare_uvflag();
  void read_unselected(FlagSpool& spool, const Progress& progress);

  Observation& observation_;
  Memory memory_;
  /// With --stokes, the groups with the stored products in place of the Stokes parameters.
  std::vector<WaterfallGroup> with_products_;
  std::span<const WaterfallGroup> groups_ = observation_.groups();
  std::optional<FlagTransaction> transaction_;
  std::optional<ArrayPlaces> places_;
  /// The same files without the selection, if there is one. pyuvdata applies only flags that cover
  /// all of an observation, so what is not selected is saved with the flags that it has.
  std::optional<Observation> whole_;
  std::vector<WaterfallGroup> whole_groups_;  ///< The groups of `whole_` in the flagged files.
  std::optional<UvflagWriter> uvflag_;
  std::optional<PendingFile> file_;
  std::optional<FlagSpool> spool_;
};

}  // namespace rfiscope
