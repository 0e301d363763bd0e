#include "observation/selection/stokes.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace rfiscope {
namespace {

using Factor = std::complex<float>;

struct Formula {
  std::string_view stokes;
  const char* first;
  Factor first_factor;
  const char* second;
  Factor second_factor;
};

// The IAU's convention: XY = U + iV, and RL = Q + iU.
constexpr Factor kHalf{0.5F, 0};
constexpr Factor kMinusHalf{-0.5F, 0};
constexpr Factor kHalfI{0, 0.5F};
constexpr Factor kMinusHalfI{0, -0.5F};
constexpr std::array kFormulas{
    Formula{"I", "XX", kHalf, "YY", kHalf},        Formula{"I", "RR", kHalf, "LL", kHalf},
    Formula{"I", "AA", kHalf, "BB", kHalf},        Formula{"Q", "XX", kHalf, "YY", kMinusHalf},
    Formula{"Q", "RL", kHalf, "LR", kHalf},        Formula{"U", "XY", kHalf, "YX", kHalf},
    Formula{"U", "RL", kMinusHalfI, "LR", kHalfI}, Formula{"V", "XY", kMinusHalfI, "YX", kHalfI},
    Formula{"V", "RR", kHalf, "LL", kMinusHalf}};

}  // namespace

std::optional<WaterfallGroup::Pol> stokes_in(const Band& band, const std::string& name,
                                             bool complex) {
  const auto find = [&](const std::string& pol) -> std::optional<WaterfallGroup::Product> {
    const auto found = std::ranges::find(band.pols, pol);
    if (found == band.pols.end()) return std::nullopt;
    return WaterfallGroup::Product{static_cast<int>(found - band.pols.begin()), pol};
  };
  if (const auto stored = find(name)) return WaterfallGroup::Pol{*stored};
  for (const Formula& formula : kFormulas) {
    const auto first = find(formula.first);
    const auto second = find(formula.second);
    const bool cross_hands = formula.first[0] != formula.first[1];
    if (formula.stokes == name && first && second && (complex || !cross_hands))
      return WaterfallGroup::Pol{
          {-1, name}, {{*first, formula.first_factor}, {*second, formula.second_factor}}};
  }
  return std::nullopt;
}

std::string products_for(const std::string& stokes) {
  std::vector<std::string> pairs;
  for (const Formula& formula : kFormulas) {
    if (formula.stokes == stokes)
      pairs.push_back(fmt::format("{} and {}", formula.first, formula.second));
  }
  return fmt::format("{}", fmt::join(pairs, ", or "));
}

}  // namespace rfiscope
