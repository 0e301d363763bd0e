#include "analysis/noise_level.h"

#include <algorithm>
#include <complex>
#include <vector>

namespace rfiscope {

std::optional<double> noise_of(const Planes& image, bool is_real) {
  constexpr std::int64_t kPlaces = 2048;
  // The medians of |x| for a normal x of deviation 1, and for a pair of such.
  constexpr double kRealMedian = 0.6745;
  constexpr double kComplexMedian = 1.1774;
  const Shape shape = image.layout.shape;
  // A difference along both axes cancels a bandpass, a drift and steady RFI.
  const Shape block{std::min(2, shape.rows), std::min(2, shape.cols)};
  const Shape corners{shape.rows - block.rows + 1, shape.cols - block.cols + 1};
  if (block.samples() == 1) return std::nullopt;

  std::vector<double> squares;
  bool any_valid = false;
  const std::int64_t step = corners.samples() / kPlaces | 1;
  for (std::int64_t place = 0; place < corners.samples(); place += step) {
    const Point corner{static_cast<int>(place / corners.cols),
                       static_cast<int>(place % corners.cols)};
    std::complex<double> difference;
    bool valid = true;
    bool blank = true;
    for (int i = 0; i < block.samples(); ++i) {
      const Point offset{i / block.cols, i % block.cols};
      const std::int64_t at = shape.offset({corner.row + offset.row, corner.col + offset.col});
      const float* parts = image.values + at * image.parts();
      const std::complex<double> value(parts[0], image.layout.complex ? parts[1] : 0);
      difference += offset.row == offset.col ? value : -value;
      valid = valid && image.masks[at] < kInvalid;
      blank = blank && value == 0.0;
    }
    any_valid = any_valid || valid;
    if (valid && !blank) squares.push_back(std::norm(difference));
  }
  if (squares.empty()) return any_valid ? std::optional(0.0) : std::nullopt;
  const auto middle = squares.begin() + std::ssize(squares) / 2;
  std::ranges::nth_element(squares, middle);
  return std::sqrt(*middle / static_cast<double>(block.samples())) /
         (is_real || !image.layout.complex ? kRealMedian : kComplexMedian);
}

}  // namespace rfiscope
