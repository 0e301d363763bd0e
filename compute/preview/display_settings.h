#pragma once

#include <array>
#include <optional>
#include <string>

#include "core/geometry.h"

namespace rfiscope {

/// What a block of samples shows as.
enum class Shrinking : std::uint8_t {
  maximum,  ///< RFI one sample wide survives.
  mean,
  first,  ///< As suits a phase.
};

/// How results are shown. None of it changes them.
struct Display {
  enum class Part : std::uint8_t { amplitude, phase, real, imag };
  enum class Colours : std::uint8_t { automatic, viridis, magma, cubehelix, grey };
  enum class Cut : std::uint8_t { automatic, percent_99, percent_95, minmax, zscale };

  // As the window and the command line call them.
  static constexpr std::array kParts{"amplitude", "phase", "real", "imag"};
  static constexpr std::array kColours{"auto", "viridis", "magma", "cubehelix", "grey"};
  static constexpr std::array kShrinkings{"max", "mean"};
  static constexpr std::array kCuts{"auto", "99%", "95%", "minmax", "zscale"};

  static constexpr int kUsualOpacity = 60;

  Part part = Part::amplitude;  ///< Of the input.
  Colours colours = Colours::automatic;
  Cut cut = Cut::automatic;
  std::optional<Shrinking> shrinking;  ///< By default the maximum, unless that would saturate.
  int opacity = kUsualOpacity;         ///< Of the labels, in percent.
  std::string channel;  ///< For the pages that show one; by default the log amplitude.
  bool composite = false;
  bool histograms = false;
  bool profiles = false;
  bool grid = false;
  bool bands = false;
  bool swapped = false;  ///< Frequency runs right and time up.

  bool operator==(const Display&) const = default;
};

struct DisplaySwitch {
  const char* name;
  bool Display::* on;
};

inline constexpr std::array kDisplaySwitches{DisplaySwitch{"rgb", &Display::composite},
                                             DisplaySwitch{"histograms", &Display::histograms},
                                             DisplaySwitch{"profiles", &Display::profiles},
                                             DisplaySwitch{"grid", &Display::grid},
                                             DisplaySwitch{"bands", &Display::bands},
                                             DisplaySwitch{"swapped", &Display::swapped}};

enum class Page : std::uint8_t {
  channels,       ///< The input, then each plane of the result.
  augmentations,  ///< For each plane and then the labels, the four views of one patch.
  patches,        ///< The result, and then some of its images as they are exported.
  compare,   ///< A plane by the pinned pipeline and by this, their difference, and the labels'.
  overview,  ///< Maps of all the baselines.
};

inline constexpr std::array kPages{"channels", "augmentations", "patches", "compare", "overview"};

/// Whether a page shows histograms and profiles, if they are on.
inline bool has_plots(Page page) {
  return page == Page::channels || page == Page::compare;
}

inline constexpr double kUsualNoiseLimit = 5;
inline constexpr Range kNoiseLimits{2, 1000};

}  // namespace rfiscope
