// Settings that decide how results are shown, and never change them.

#pragma once

#include <array>
#include <optional>
#include <string>

#include "core/geometry.h"

namespace rfiscope {

/// How a block of samples is reduced to one pixel.
enum class Downsampling : std::uint8_t {
  maximum,  ///< RFI one sample wide survives.
  mean,
  first,  ///< Suits a phase, which cannot be averaged.
};

struct Display {
  enum class Part : std::uint8_t { amplitude, phase, real, imag };
  enum class Colours : std::uint8_t { automatic, viridis, magma, cubehelix, grey };
  enum class Cut : std::uint8_t { automatic, percent_99, percent_95, minmax, zscale };

  // The names that the GUI and the command line use.
  static constexpr std::array kParts{"amplitude", "phase", "real", "imag"};
  static constexpr std::array kColours{"auto", "viridis", "magma", "cubehelix", "grey"};
  static constexpr std::array kDownsamplings{"max", "mean"};
  static constexpr std::array kCuts{"auto", "99%", "95%", "minmax", "zscale"};

  static constexpr int kUsualOpacity = 60;

  Part part = Part::amplitude;  ///< What the input pane shows.
  Colours colours = Colours::automatic;
  Cut cut = Cut::automatic;
  std::optional<Downsampling> downsampling;  ///< Defaults to maximum; to mean for few-bit data.
  int opacity = kUsualOpacity;               ///< The labels' opacity in percent.
  std::string channel;    ///< The plane for pages that show only one; by default the log amplitude.
  bool residual = false;  ///< Whether the input's residual is shown beside it.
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

inline constexpr std::array kDisplaySwitches{DisplaySwitch{"residual", &Display::residual},
                                             DisplaySwitch{"rgb", &Display::composite},
                                             DisplaySwitch{"histograms", &Display::histograms},
                                             DisplaySwitch{"profiles", &Display::profiles},
                                             DisplaySwitch{"grid", &Display::grid},
                                             DisplaySwitch{"bands", &Display::bands},
                                             DisplaySwitch{"swapped", &Display::swapped}};

enum class Page : std::uint8_t {
  overview,       ///< Maps of all the baselines.
  inspect,        ///< The polarisations or the spectral windows of one baseline.
  channels,       ///< The input and its residual, then each plane of the result.
  augmentations,  ///< The four views of one patch, for each plane and for the labels.
  patches,        ///< The result, and then some of its images as they are exported.
  compare,  ///< A plane by the pinned (A) and the current (B) pipeline, and their differences.
  network,  ///< A network's hits and misses, and its probabilities.
};

inline constexpr std::array kPages{"overview", "inspect", "channels", "augmentations",
                                   "patches",  "compare", "network"};

/// The columns of the Augmentations page.
inline constexpr int kViews = 4;

/// What the Inspect page shows.
struct Inspection {
  enum class Across : std::uint8_t { polarisations, windows };
  enum class Shows : std::uint8_t { data, residual };
  static constexpr std::array kAcross{"polarisations", "windows"};
  static constexpr std::array kShows{"data", "residual"};

  Across across = Across::polarisations;
  Shows shows = Shows::data;

  bool operator==(const Inspection&) const = default;
};

inline bool has_plots(Page page) {
  return page == Page::inspect || page == Page::channels || page == Page::compare;
}

inline bool can_paint_on(Page page) {
  return page == Page::inspect || page == Page::channels || page == Page::network;
}

inline constexpr double kUsualNoiseLimit = 5;
inline constexpr Range kNoiseLimits{2, 1000};

}  // namespace rfiscope
