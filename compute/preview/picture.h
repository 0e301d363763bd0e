// A plane of data with what is needed to show it, and the part of it that is in view.

#pragma once

#include <optional>
#include <string>

#include "core/axis_map.h"
#include "preview/display_settings.h"
#include "primitives/backend.h"
#include "primitives/display.h"

namespace rfiscope {

struct PictureAxis {
  AxisMeaning meaning;
  AxisMap axis_map;
  bool by_patch = false;  ///< Whether the patches' axis maps disagree, so the picture has none.

  bool bare = false;  ///< Whether it just counts the rows or columns of an exported image.
  /// For an axis of baselines or antennas: the name of each, and the title of the axis.
  std::shared_ptr<const std::vector<std::string>> names;
  std::string noun;

  bool operator==(const PictureAxis&) const = default;
};

/// One real plane, in a back end's memory.
struct Picture {
  enum class Tone : std::uint8_t {
    level,   ///< Amplitudes and their like.
    change,  ///< Gradients, which are mostly near zero.
    phase,
    mask,  ///< Only the labels matter.
    difference,
    composite,  ///< RGB from `components`. The picture's own values are the chosen plane's.
  };

  std::string quantity;  ///< Pictures of one quantity share their display limits.
  std::string title;
  std::string heading;  ///< The text above its pane.
  Tone tone = Tone::level;
  std::string unit;
  bool logarithmic = false;  ///< Whether it is shown as log10 of the values.
  bool in_place = true;      ///< Whether each sample is where it is in the input.
  std::array<PictureAxis, 2> axes{{{{kStoredLabels[kRowAxis]}}, {{kStoredLabels[kColAxis]}}}};
  std::optional<int> pol;  ///< Its polarisation, on a page that shows several.
  bool zooms = true;
  bool marked = false;  ///< Whether its heading is drawn to stand out.
  std::optional<Range> full_range;
  std::optional<Downsampling> downsampling;  ///< Overrides the display's setting.
  Shape shape;
  /// If set, the buffers have one entry for each of these blocks, and not for each sample.
  std::optional<BlockGrid> blocks;
  /// If set, the samples that give its colour limits: with `blocks`, one tile at full resolution,
  /// since the limits must suit single samples too; in a dataset, a sample of many images.
  std::shared_ptr<const Picture> excerpt;
  Buffer<float> values;
  Buffer<MaskBits> masks;
  Buffer<MaskBits> labels;  ///< The same as `masks`, unless `tint` was given others.
  Buffer<Tint> tints;       ///< Null unless it shows labels.
  std::vector<Picture> components;

  Batch batch() const { return {{shape}, 1, values, masks}; }
  /// Returns what the buffers hold as a picture by itself, in which a block is a sample.
  Picture as_held() const;
  /// Returns the place in `as_held` that stands for a sample, or else the nearest.
  Point held_at(Point sample) const;
  /// Returns the index of that place in the buffers.
  std::int64_t offset_of(Point sample) const {
    return (blocks ? blocks->blocks : shape).offset(held_at(sample));
  }
  /// Returns a copy whose data are one plane of an image.
  Picture filled(const Batch& image, int plane) const;
  /// Makes it an exported image, whose axes have no other meaning.
  void count_rows_and_columns();

  /// Overlays the labels `by`. With `label_info`, it shows hits, misses and false flags.
  void tint(Backend& backend, const Buffer<MaskBits>& by,
            const Buffer<LabelInfo>& label_info = nullptr);

  bool operator==(const Picture&) const = default;
};

/// The part in view, as fractions of a picture's sides, so that it suits pictures of any size.
struct Viewport {
  Range rows{0, 1};
  Range cols{0, 1};

  bool operator==(const Viewport&) const = default;
};

/// A picture shrunk to about the screen's resolution.
struct Raster {
  BlockGrid grid;
  Buffer<Texel> texels;
};

/// Returns the raster's texels, by way of `copy` if they are on a GPU. Any thread may call it.
const Texel* texels_on_host(const Raster& raster, const Backend& backend, std::vector<Texel>& copy);

/// Covers the view and a margin with power-of-two blocks, for one or two texels per screen pixel.
/// `pixels` counts along the picture's rows and columns.
BlockGrid grid_for(Shape picture, const Viewport& viewport, Shape pixels);

/// Returns the most `pixels` along an axis for which `grid_for` gives no more than `blocks`.
inline int most_pixels_for(int blocks) {
  return (blocks - 4) / 3;
}

/// Returns nothing for an invalid sample. Any thread may call it.
std::optional<float> value_at(const Backend& backend, const Picture& picture, Point p);

}  // namespace rfiscope
