#include "observation/transpose.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "core/threads.h"
#include "core/tile.h"
#include "core/wide.h"

namespace rfiscope {
namespace {

/// A task takes this many times and channels, whose masks fill whole cache lines.
constexpr Shape kTaskShape{64, 1024};
constexpr int kBytesAhead = 256;

/// Transposes squares of `kSide` elements in vector registers.
template <class Element, int kSide>
struct Square {
  // NOLINTNEXTLINE(modernize-use-using): GCC ignores the attribute on an alias.
  typedef Element Line __attribute__((vector_size(sizeof(Element) * kSide)));

  template <std::size_t... kPlaces>
  static void interleave(const Line& a, const Line& b, Line& first, Line& second,
                         std::index_sequence<kPlaces...> /*places*/) {
    first = __builtin_shufflevector(a, b, (kPlaces / 2 + kPlaces % 2 * kSide)...);
    second = __builtin_shufflevector(a, b, (kSide / 2 + kPlaces / 2 + kPlaces % 2 * kSide)...);
  }

  /// Interleaving the upper half of the lines with the lower, log2(kSide) times, transposes them.
  static void transpose(const Element* from, std::int64_t from_pitch, Element* to,
                        std::int64_t to_pitch) {
    Line lines[kSide];  // NOLINT(*-avoid-c-arrays): a template argument would lose the attribute.
#pragma GCC unroll 16
    for (int i = 0; i < kSide; ++i) std::memcpy(&lines[i], from + i * from_pitch, sizeof(Line));
#pragma GCC unroll 4
    for (int round = 1; round < kSide; round *= 2) {
      Line mixed[kSide];  // NOLINT(*-avoid-c-arrays)
#pragma GCC unroll 16
      for (int i = 0; i < kSide / 2; ++i)
        interleave(lines[i], lines[i + kSide / 2], mixed[2 * i], mixed[2 * i + 1],
                   std::make_index_sequence<kSide>());
#pragma GCC unroll 16
      for (int i = 0; i < kSide; ++i) lines[i] = mixed[i];
    }
#pragma GCC unroll 16
    for (int i = 0; i < kSide; ++i) std::memcpy(to + i * to_pitch, &lines[i], sizeof(Line));
  }
};

/// Transposes a `part` of the `source`, whose shape is `shape`, `kRowsAtOnce` rows at a time.
template <class Element, int kSide, int kRowsAtOnce>
RFISCOPE_WIDE void transpose_part(const void* source, Shape shape, Region part, void* target) {
  const auto* from = static_cast<const Element*>(source);
  auto* to = static_cast<Element*>(target);
  const auto [rows, cols] = part;
  if (rows.count < kSide || cols.count < kSide) {
    for (int col = cols.first; col < cols.end(); ++col) {
      for (int row = rows.first; row < rows.end(); ++row)
        std::memcpy(to + shape.transposed().offset({col, row}), from + shape.offset({row, col}),
                    sizeof(Element));
    }
    return;
  }
  for (int top = rows.first; top < rows.end(); top += kRowsAtOnce) {
    for (int col = cols.first; col < cols.end(); col += kSide) {
      // The processor does not foresee reads from so many rows at once.
      const int ahead = std::min<int>(col + kBytesAhead / sizeof(Element), shape.cols - 1);
      for (int row = top; row < std::min(top + kRowsAtOnce, rows.end()); ++row)
        __builtin_prefetch(from + shape.offset({row, ahead}));
      for (int row = top; row < std::min(top + kRowsAtOnce, rows.end()); row += kSide) {
        // The last squares overlap with those before them.
        const Point p{std::min(row, rows.end() - kSide), std::min(col, cols.end() - kSide)};
        Square<Element, kSide>::transpose(from + shape.offset(p), shape.cols,
                                          to + shape.transposed().offset({p.col, p.row}),
                                          shape.rows);
      }
    }
  }
}

/// Returns one of the nearly equal `parts` of an axis, which begin at multiples of 16.
Span part_of_axis(int length, int parts, int index) {
  const auto start = [&](std::int64_t part) {
    return part == parts ? length : static_cast<int>(length * part / parts / 16 * 16);
  };
  return {start(index), start(index + 1) - start(index)};
}

}  // namespace

void transpose_spectra(Destination spectra, Shape shape, int waterfalls, Destination images) {
  constexpr std::int64_t kWorthSharing = 65536;
  const Shape stored = shape.transposed();
  const Shape parts{std::max(1, stored.rows / kTaskShape.rows),
                    std::max(1, stored.cols / kTaskShape.cols)};
  for_each_task(waterfalls * parts.samples(), waterfalls * shape.samples() > kWorthSharing,
                [&](std::int64_t task) {
                  const Destination from = spectra.from(task / parts.samples() * shape.samples());
                  const Destination to = images.from(task / parts.samples() * shape.samples());
                  const auto index = static_cast<int>(task % parts.samples());
                  const Region part{part_of_axis(stored.rows, parts.rows, index / parts.cols),
                                    part_of_axis(stored.cols, parts.cols, index % parts.cols)};
                  // Each call takes as many rows at once as fill a cache line of the target.
                  (from.complex ? transpose_part<std::uint64_t, 8, 8>
                                : transpose_part<std::uint32_t, 8, 16>)(from.values, stored, part,
                                                                        to.values);
                  transpose_part<std::uint8_t, 16, 64>(from.masks, stored, part, to.masks);
                });
}

}  // namespace rfiscope
