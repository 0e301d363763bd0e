#include "stages/stage.h"

namespace rfiscope::stages {
namespace {

void apply_augment(const Stage& stage, PipelineBatch& batch) {
  const std::vector<double>& numbers = stage["views"].numbers;
  batch.orient(std::vector<int>(numbers.begin(), numbers.end()));
}

}  // namespace

const StageType& augment() {
  static const StageType type{
      .name = "augment",
      .title = "Augment views",
      .help = "Makes one image for each of SAM-RFI's views.",
      .role = Role::augments,
      .parameters = {{.key = "views",
                      .title = "Views",
                      .type = Type::integer,
                      .arity = Arity::list,
                      .initial = {.numbers = {0, 1, 2, 3}},
                      .help = "0 is the image, 1 reverses its rows, 2 transposes it, and 3 "
                              "transposes it and then reverses the rows.",
                      .range = {0, 3},
                      .choice_titles = {"as it is", "rows reversed", "transposed",
                                        "transposed and reversed"}}},
      .apply = apply_augment};
  return type;
}

}  // namespace rfiscope::stages
