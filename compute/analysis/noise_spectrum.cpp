#include "analysis/noise_spectrum.h"

#include "residuals/detection.h"
#include "residuals/pool.h"

namespace rfiscope {

NoiseSpectrum::NoiseSpectrum(const WindowSurvey& window)
    : shape_(window.pols.front().by_time.shape),
      bin_(window.pols.front().by_time.bin),
      whole_(window.whole.layout().shape),
      mask_(shape_.samples()) {
  for (const WindowSurvey::Pol& pol : window.pols) {
    std::vector<float> scores(shape_.samples());
    for (Point p; p.row < shape_.rows; ++p.row) {
      for (p.col = 0; p.col < shape_.cols; ++p.col) {
        const Cell& cell = pol.by_time.cells[shape_.offset(p)];
        scores[index_of(p)] =
            residuals::score_of_sum(cell.residuals, cell.residual_count, pol.powers);
      }
    }
    levels_.push_back(residuals::standardized_scores(std::move(scores), shape_.transposed()));
  }
}

void NoiseSpectrum::mask_outliers(Backend& backend, double limit) {
  const Buffer<MaskBits> found = backend.allocate<MaskBits>(shape_.samples());
  for (const std::vector<Level>& levels : levels_) {
    const Buffer<Level> table = backend.upload(levels);
    residuals::Detector(backend, {1, shape_.transposed()}, table.get(),
                        residuals::Statistic::excess, std::pow(residuals::kLoneSigma / limit, 2),
                        found.get())
        .find_all();
    for (std::size_t at = 0; const MaskBits bits : backend.download(found, shape_.samples()))
      mask_[at++] |= bits & kLabelled;
  }
}

std::vector<Rectangle> NoiseSpectrum::rectangles() const {
  std::vector<Rectangle> all;
  std::map<std::pair<int, int>, std::size_t> latest;  // Keyed by first and end column.
  for (int row = 0; row < shape_.rows; ++row) {
    const Span channels = Span{row * bin_.rows, bin_.rows}.within({0, whole_.rows});
    for (int first = 0, end = 0; first < shape_.cols; first = end + 1) {
      for (end = first; end < shape_.cols && masked({row, end});) ++end;
      if (end == first) continue;
      const auto [above, fresh] = latest.try_emplace({first, end});
      if (!fresh && all[above->second].channels.end() == channels.first) {
        all[above->second].channels.count += channels.count;
        continue;
      }
      above->second = all.size();
      all.push_back(
          {channels, Span{first * bin_.cols, (end - first) * bin_.cols}.within({0, whole_.cols})});
    }
  }
  return all;
}

}  // namespace rfiscope
