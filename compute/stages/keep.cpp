#include "stages/stage.h"

namespace rfiscope::stages {
namespace {

/// An image with a greater share of invalid samples has no usable data.
constexpr double kAsGoodAsEmpty = 0.99;

void apply_keep(const Stage& stage, PipelineBatch& batch) {
  const double unlabelled =
      stage.word("unlabelled") == "drop" ? 0 : stage.number("unlabelled_share");
  const double least = stage.number("min_labelled");
  const double most = stage.number("max_labelled");
  const double most_invalid = stage.number("max_invalid");
  if (least > most) throw Error("min_labelled ({}) exceeds max_labelled ({}).", least, most);
  const bool by_labels = unlabelled < 1 || least > 0 || most < 1;
  if (!by_labels && most_invalid == 1) return;
  batch.state.may_drop = true;
  if (by_labels || most_invalid < kAsGoodAsEmpty) batch.state.may_drop_data = true;
  if (unlabelled > 0 && unlabelled < 1) batch.state.drawn = true;
  if (batch.is_dry_run() || (!by_labels && batch.pixels.is_known_valid())) {
    batch.mark_moved();
    return;
  }

  const std::vector<MaskCounts> counts = batch.pixels.count_masks();
  const auto samples = static_cast<double>(batch.shape().samples());
  std::vector<int> kept;
  for (int i = 0; i < batch.count(); ++i) {
    const auto [labelled, invalid, zeros] = counts[i];
    const double share = labelled == 0 ? 0 : labelled / (samples - invalid);
    const bool wanted = share >= least && share <= most && invalid / samples <= most_invalid;
    if (wanted && (labelled > 0 || batch.draws_for(i).uniform() < unlabelled)) kept.push_back(i);
  }
  batch.keep(kept);
}

}  // namespace

const StageType& keep() {
  static const StageType type{
      .name = "keep",
      .title = "Keep or drop",
      .help = "Drops images by their share of labelled and of invalid samples.",
      .role = Role::selects,
      .parameters = {{.key = "unlabelled",
                      .title = "Without labels",
                      .type = Type::choice,
                      .initial = to_value("keep"),
                      .help = "What becomes of an image without a single label.",
                      .choices = {"keep", "drop"},
                      .choice_titles = {"keep unlabelled", "drop unlabelled"}},
                     {.key = "unlabelled_share",
                      .title = "Share kept",
                      .initial = to_value(1.0),
                      .help = "The share of such images that is kept, drawn at random. Less than 1 "
                              "balances a dataset in which RFI is rare.",
                      .range = {0, 1},
                      .used_when = {{"unlabelled", {"keep"}}}},
                     {.key = "min_labelled",
                      .title = "Least labelled",
                      .initial = to_value(0.0),
                      .help = "The least share of an image's valid samples that is labelled.",
                      .range = {0, 1},
                      .rare = true},
                     {.key = "max_labelled",
                      .title = "Most labelled",
                      .initial = to_value(1.0),
                      .help = "The greatest such share.",
                      .range = {0, 1},
                      .rare = true},
                     {.key = "max_invalid",
                      .title = "Most invalid",
                      .initial = to_value(1.0),
                      .help = "The greatest share of an image's samples that is invalid.",
                      .range = {0, 1}}},
      .apply = apply_keep,
      .is_safeguard = true};
  return type;
}

}  // namespace rfiscope::stages
