// Finds out how this display can show the panes.

#pragma once

#include <array>
#include <climits>
#include <cstdint>
#include <string>

namespace rfiscope::gui {

/// How a frame's rasters reach the screen, from the slowest to the quickest.
enum class DisplayPath : std::uint8_t { painted, upload, interop };

inline constexpr std::array kDisplayPaths{"painted", "upload", "interop"};

struct Graphics {
  /// Asks for the OpenGL that the panes need. Call it before making the application.
  static void prepare_surface_format();
  /// Tries the display's OpenGL. RFISCOPE_DISPLAY may name a path that is slower than the best.
  static Graphics of_this_display();

  DisplayPath best_path = DisplayPath::painted;
  int largest_texture = INT_MAX;
  std::string renderer;  ///< What OpenGL calls itself, if it works.
};

}  // namespace rfiscope::gui
