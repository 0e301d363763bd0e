#include "gui/bars/score_strip.h"

#include <fmt/ranges.h>

#include "gui/figure/colour_map.h"
#include "gui/text.h"

namespace rfiscope::gui {
namespace {

constexpr auto kGap = "&nbsp;&nbsp;&nbsp; ";

std::string key_to(Tint tint, const char* name, std::int64_t count) {
  return fmt::format(R"(<span style="background: #555; color: {}">&nbsp;■&nbsp;</span> {} {})",
                     kTintColours.at(static_cast<int>(tint)).name().toStdString(), name, count);
}

}  // namespace

ScoreStrip::ScoreStrip() {
  setObjectName("score");
  setTextFormat(Qt::RichText);
  setContentsMargins(10, 4, 10, 4);
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  setToolTip(
      "<p>What the flaggers alone, or the predictions, find in this waterfall, against the file's "
      "labels and any injected RFI. Painted samples are left out. A network is scored against all "
      "the labels that it would train on.</p><p>Outliers and streaks are counted in the unlabelled "
      "residual. 1 is as in noise; more means that RFI is left, and less that noise is "
      "labelled.</p>");
  hide();
}

void ScoreStrip::show_frame(const Frame& frame) {
  setVisible(frame.score.has_value());
  if (!frame.score) return;
  const Score& score = *frame.score;
  const std::string flagged =
      frame.noise_likeness
          ? fmt::format("{:.2f}% is labelled; {}.", 100 * frame.flagged_share,
                        frame.noise_likeness->in_words())
          : fmt::format("The predictions, in amber, cover {:.2f}% of this waterfall.",
                        score.clean + score.false_flags > 0 ? 100 * score.false_flag_rate() : 0);
  if (score.hits + score.misses == 0) {
    setText(
        qt(flagged + "<br>There are no true labels to score against; an inject stage adds some."));
    return;
  }
  std::vector<std::string> recalls = score.recalls();
  if (!recalls.empty()) recalls.front().insert(0, "Recall at ");
  std::vector<std::string> legend;
  if (frame.subject.shows_errors) {
    legend = {key_to(Tint::hit, "hits", score.hits), key_to(Tint::miss, "misses", score.misses),
              key_to(Tint::false_flag, "false", score.false_flags)};
  }
  // The recalls come last, and are left out whole where they would be cut.
  std::string second_line = frame.noise_likeness ? flagged + kGap : "";
  const std::string whole = second_line + fmt::format("{}", fmt::join(recalls, kGap));
  if (fontMetrics().horizontalAdvance(qt(whole).replace("&nbsp;", " ")) < contentsRect().width())
    second_line = whole;
  setText(qt(fmt::format("<b>{}</b>{}{}<br>{}", fmt::join(score.figures(), kGap), kGap,
                         fmt::join(legend, kGap), second_line)));
}

}  // namespace rfiscope::gui
