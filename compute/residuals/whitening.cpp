#include "residuals/whitening.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "core/threads.h"
#include "residuals/models.h"
#include "residuals/piece_plan.h"
#include "residuals/sky_fit.h"

namespace rfiscope::residuals {
namespace {

/// The samples that the CPU fits at once, few enough to stay in its cache.
constexpr std::int64_t kSamplesInCache = 1 << 17;
/// The threads' sets may together take the memory of so many batches.
constexpr int kBatchesAtOnce = 4;

/// A scan of fewer times cannot tell its noise from a broadband burst.
constexpr int kShortScanTimes = 4;
/// Such a scan is a burst if its noise power is this many times that of the scans around it.
constexpr float kLoudScanFactor = 6;

/// A waterfall's kind and units.
struct Probe {
  bool total_power = false;
  float scale = 1;
  float weight_scale = 1;
};

Probe probe_of(std::span<const ProbedSample> samples, bool holds_powers) {
  Curve sizes;
  Curve weights;
  bool real = true;
  for (const auto& [value, weight] : samples) {
    const float size = std::max(std::abs(value[0]), std::abs(value[1]));
    if (size == 0) continue;
    sizes.push_back(size);
    if (weight > 0) weights.push_back(weight);
    real = real && std::abs(value[1]) <= 1e-6F * size;
  }
  if (sizes.empty()) return {holds_powers};
  return {holds_powers || real, 1 / std::max(median(sizes), 1e-37F),
          weights.empty() ? 1 : median(weights)};
}

/// Fits the waterfalls of a batch, and hands the results on a few pieces at a time.
class Fitter {
 public:
  using Store = std::function<void(const PieceResiduals&, bool total_power)>;

  Fitter(PipelineBatch& batch, Labelled labelled)
      : batch_(batch),
        backend_(batch.backend()),
        input_{Planes(batch.pixels.resolve()), batch.weights.get(), batch.label_info.get(),
               labelled == Labelled::left_out,
               batch.integers().bits > 0 && !batch.layout().complex} {
    const Grid grid{batch.count(), {1, ProbeJob::kSamples}};
    const auto table = backend_.allocate<ProbedSample>(grid.samples());
    backend_.run(ProbeJob{grid, input_, table.get()});
    const std::vector<ProbedSample> samples = backend_.download(table, grid.samples());
    for (int image = 0; image < batch.count(); ++image) {
      probes_.push_back(probe_of(std::span(samples).subspan(grid.at(image, {}), ProbeJob::kSamples),
                                 batch.holds_powers(image)));
    }
  }

  bool is_total_power(int image) const { return probes_[image].total_power; }

  /// Returns a hash of all that each image's fit depends on.
  std::vector<std::uint64_t> keys() const {
    const Shape shape = batch_.shape();
    const auto runs = static_cast<int>(divide_up<std::int64_t>(shape.samples(), HashJob::kCost));
    const Grid grid{batch_.count(), {1, runs}};
    const auto table = backend_.allocate<std::uint64_t>(grid.samples());
    backend_.run(HashJob{grid, input_, table.get()});
    const std::vector<std::uint64_t> hashes = backend_.download(table, grid.samples());
    std::vector<std::uint64_t> keys(grid.images);
    for (int image = 0; image < grid.images; ++image) {
      Random key = Random(shape.rows).keyed(is_total_power(image)).keyed(input_.has_true_zeros);
      for (int run = 0; run < runs; ++run) key = key.keyed(hashes[grid.at(image, {0, run})]);
      std::vector<PlannedPiece> pieces;
      std::vector<int> time_of_slot;
      plan_pieces(batch_, image, is_total_power(image), pieces, time_of_slot);
      for (const PlannedPiece& planned : pieces) key = key.keyed(planned.piece.first_slot);
      for (const int time : time_of_slot) key = key.keyed(time);
      keys[image] = key.bits();
    }
    return keys;
  }

  void fit(std::span<const int> images, const Store& store) {
    std::vector<int> time_of_slot;
    for (const int image : images)
      plan_pieces(batch_, image, is_total_power(image), pieces_, time_of_slot);
    for (auto& [piece, shape] : pieces_) {
      piece.scale = probes_[piece.image].scale;
      piece.weight_scale = probes_[piece.image].weight_scale;
    }
    time_of_slot_ = backend_.upload(time_of_slot);
    loudness_.resize(pieces_.size());
    boosts_.assign(pieces_.size(), 1);
    std::vector<int> all(pieces_.size());
    std::iota(all.begin(), all.end(), 0);
    fit_pieces(all, store);
    fit_pieces(boost_loud_scans(), store);
  }

 private:
  void fit_pieces(std::span<const int> chosen, const Store& store) {
    std::map<std::tuple<bool, int, int>, std::vector<int>> alike;
    for (const int index : chosen) {
      const auto& [piece, shape] = pieces_[index];
      alike[{is_total_power(piece.image), shape.rows, shape.cols}].push_back(index);
    }
    const std::int64_t samples = std::min(backend_.uses_host_memory() ? kSamplesInCache : INT64_MAX,
                                          backend_.batch_bytes() / PieceSet::kBytesPerSample);
    std::vector<std::span<const int>> sets;
    std::int64_t largest = 0;
    for (const auto& [kind, members] : alike) {
      const std::int64_t each = pieces_[members.front()].shape.samples();
      const auto most = std::max<std::int64_t>(1, samples / each);
      largest = std::max(largest, most * each);
      for (std::int64_t first = 0; first < std::ssize(members); first += most)
        sets.push_back(
            std::span(members).subspan(first, std::min(most, std::ssize(members) - first)));
    }
    // A set for each thread is quickest. Without the memory for that, the threads share each job.
    const int threads = thread_count();
    if (backend_.uses_host_memory() && std::ssize(sets) >= threads &&
        threads * largest * PieceSet::kBytesPerSample <= kBatchesAtOnce * backend_.batch_bytes()) {
      std::atomic<std::size_t> next = 0;
      for_each_task(threads, true, [&](std::int64_t /*thread*/) {
        for (std::size_t set = next++; set < sets.size(); set = next++) fit_set(sets[set], store);
      });
    } else {
      for (const std::span<const int> set : sets) fit_set(set, store);
    }
  }

  void fit_set(std::span<const int> members, const Store& store) {
    std::vector<Piece> chosen;
    for (const int index : members) chosen.push_back(pieces_[index].piece);
    const bool total_power = is_total_power(chosen.front().image);
    PieceSet pieces(backend_, input_, chosen, pieces_[members.front()].shape, time_of_slot_.get(),
                    total_power);
    Whitening whitening = total_power ? fit_total_power(pieces) : fit_visibilities(pieces);
    for (int piece = 0; piece < pieces.count(); ++piece) {
      loudness_[members[piece]] = whitening.loudness[piece];
      for (float& sigma : whitening.sigmas[piece]) sigma /= boosts_[members[piece]];
    }
    const Buffer<float> offsets = pieces.upload_band(whitening.offsets, 0);
    const Buffer<float> sigmas = pieces.upload_band(whitening.sigmas, 1);
    const Buffer<float> sky = pieces.upload_band(whitening.sky, 0);
    const Buffer<float> drifts = pieces.upload(whitening.drifts, 1);
    const Buffer<float> doubts = backend_.upload(final_end_doubts(pieces.times()));
    store({pieces.planes(), offsets.get(), sigmas.get(), sky.get(), drifts.get(), doubts.get()},
          total_power);
  }

  /// Finds the short scans that are bursts, and gives them their neighbours' noise. Returns them.
  std::vector<int> boost_loud_scans() {
    std::map<std::pair<int, int>, std::vector<int>> by_band;
    for (int index = 0; index < std::ssize(pieces_); ++index)
      by_band[{pieces_[index].piece.image, pieces_[index].piece.first_channel}].push_back(index);
    std::vector<int> loud;
    for (const auto& [band, members] : by_band) {
      const auto count = static_cast<int>(members.size());
      for (int i = 0; i < count && count > 1; ++i) {
        if (pieces_[members[i]].shape.rows >= kShortScanTimes) continue;
        const Span near = Span{i - kWidestMedian / 2, kWidestMedian}.within({0, count});
        const float usual = median(curve_of(near.count, [&](int k) {
          return near.first + k == i ? NAN : loudness_[members[near.first + k]];
        }));
        const float excess = std::exp(std::min(loudness_[members[i]] - usual, 40.F));
        if (!(excess > kLoudScanFactor)) continue;
        boosts_[members[i]] = std::sqrt(excess);
        loud.push_back(members[i]);
      }
    }
    return loud;
  }

  PipelineBatch& batch_;
  Backend& backend_;
  FitInput input_;
  std::vector<Probe> probes_;
  std::vector<PlannedPiece> pieces_;
  Buffer<int> time_of_slot_;
  std::vector<float> loudness_;  ///< See Whitening.
  std::vector<float> boosts_;    ///< Each piece's residuals are multiplied by this.
};

}  // namespace

Batch whiten(PipelineBatch& batch, Labelled labelled) {
  Backend& backend = batch.backend();
  const Batch images = batch.pixels.resolve();
  Batch whitened = backend.allocate_batch(images.layout, images.count);
  if (batch.is_dry_run()) return whitened;
  std::vector<int> all(images.count);
  std::iota(all.begin(), all.end(), 0);
  Fitter(batch, labelled).fit(all, [&](const PieceResiduals& residuals, bool /*total_power*/) {
    backend.run(
        StoreResidualsJob{residuals.planes.grid, residuals, images.masks.get(), Planes(whitened)});
  });
  return whitened;
}

ResidualLevels residual_levels(PipelineBatch& batch, Labelled labelled, const FitCache* known) {
  Backend& backend = batch.backend();
  Fitter fitter(batch, labelled);
  const Grid grid{batch.count(), batch.shape().transposed()};
  ResidualLevels result{grid, backend.allocate<Level>(grid.samples()), {}, fitter.keys()};
  const std::size_t bytes = grid.shape.samples() * sizeof(Level);
  std::vector<int> unknown;
  for (int image = 0; image < grid.images; ++image) {
    result.total_power.push_back(fitter.is_total_power(image));
    const std::uint64_t key = result.keys[image];
    if (const Level* own = batch.fits->find(key)) {
      backend.copy(result.of(image).get(), own, bytes);
    } else if (const Level* pooled = known != nullptr ? known->find(key) : nullptr) {
      backend.copy_in(result.of(image).get(), pooled, bytes);
    } else {
      unknown.push_back(image);
    }
  }
  fitter.fit(unknown, [&](const PieceResiduals& residuals, bool total_power) {
    const Grid pieces = residuals.planes.grid;
    const Buffer<Level> levels = backend.allocate<Level>(pieces.samples());
    backend.run(PieceLevelsJob{pieces, residuals, total_power, levels.get()});
    const Shape runs{pieces.shape.rows, divide_up(pieces.shape.cols, StoreLevelsJob::kCost)};
    backend.run(StoreLevelsJob{
        {pieces.images, runs}, residuals.planes, levels.get(), grid, result.levels.get()});
  });
  // A score needs two fits of each image: with the labelled samples, and without.
  for (int image = 0; image < grid.images; ++image)
    batch.fits->add(result.keys[image], result.of(image), 2 * grid.images);
  return result;
}

std::int64_t scratch_bytes(Shape shape) {
  constexpr std::int64_t kFlaggingBytes = 8;
  const std::int64_t piece = std::min<std::int64_t>(shape.samples(), kMostPieceSamples);
  return PieceSet::kBytesPerSample * piece + kFlaggingBytes * shape.samples();
}

}  // namespace rfiscope::residuals
