#include "stages/stages.h"

namespace rfiscope::stages {
namespace {

void apply(const Stage& stage, Flow& flow) {
  const std::vector<double>& numbers = stage["views"].numbers;
  flow.orient(std::vector<int>(numbers.begin(), numbers.end()));
}

}  // namespace

const Declaration& augment() {
  static const Declaration declaration{
      .name = "augment",
      .help = "Makes one image for each of SAM-RFI's views.",
      .parameters = {{.key = "views",
                      .type = Type::integer,
                      .arity = Arity::list,
                      .initial = {.numbers = {0, 1, 2, 3}},
                      .help = "0 is the image, 1 reverses its rows, 2 transposes it, and 3 "
                              "transposes it and then reverses the rows.",
                      .range = {0, 3}}},
      .apply = apply};
  return declaration;
}

}  // namespace rfiscope::stages
