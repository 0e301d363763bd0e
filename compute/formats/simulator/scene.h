// What makes a simulation hard to flag: its sky, its instrument, and the look of its RFI.

#pragma once

#include <optional>

#include "core/interference.h"

namespace rfiscope {

/// Asks for a varied scene. What is unset is drawn from the seed.
struct SceneRequest {
  std::optional<double> sky;  ///< The sky's rms over the noise's.
  std::optional<int> sources;
  std::optional<double> fringes;  ///< The fastest fringe's turns in 512 integrations.
};

struct SkySource {
  double east;  ///< Direction cosines at the start of the observation.
  double north;
  double amplitude;
  double swing_phase = 0;  ///< See Scene::fringe_turns.
};

/// One emission's amplitudes at one time.
struct Glow {
  Span core;
  Span lit;  ///< The core and its skirts.
  double strength = 0;
  double softness = 0;  ///< The sigma of the Gaussian skirts, in samples.

  double at(int channel) const;
};

class Scene {
 public:
  /// Without a request, the scene is plain: three slow sources of about twice the noise, a gentle
  /// bandpass, steady gains, and RFI with hard edges and a steady phase.
  Scene(const std::optional<SceneRequest>& request, Random sky_draws);

  const std::vector<SkySource>& sources() const { return sources_; }
  /// `share` runs from 0 to 1 over the band.
  float bandpass(double share, int channel) const;
  /// Returns the turns that a source's fringe has made on the longest baseline at the middle of the
  /// band, besides those of the Earth's true rotation. It stands for a far larger array.
  double fringe_turns(const SkySource& source, int time) const;
  std::complex<double> gain(int antenna, int pol, int time) const;

  /// Skirts end where they fall below `weakest`.
  Glow glow(const Emission& emission, int time, double strength, double weakest) const;
  bool has_steady_phase(const Emission& emission) const;

 private:
  Random draws_;
  bool varied_;
  std::vector<SkySource> sources_;
  double fringes_ = 0;
  double edge_share_ = 0.1;   ///< Of the band, over which each edge falls away.
  double scallop_depth_ = 0;  ///< The gain's drop at the edges of each coarse channel.
  double drift_ = 0;          ///< The relative swing of each antenna's gain.
};

}  // namespace rfiscope
