// The middle of the window: the view, with the bars above it and the banner below.

#pragma once

#include "gui/bars/banner.h"
#include "gui/bars/page_bar.h"
#include "gui/bars/score_strip.h"
#include "gui/views/waterfall_view.h"

namespace rfiscope::gui {

class PageArea : public QWidget {
  Q_OBJECT

 public:
  explicit PageArea(Workspace& workspace);

  WaterfallView& view() { return *view_; }
  PageBar& page_bar() { return *page_bar_; }
  Banner& banner() { return *banner_; }
  /// A second banner, for the offer of the last session, which other messages must not replace.
  Banner& offer() { return *offer_; }

  void show_page(Page page);
  /// Shows the Channels page, zoomed in on a channel, and on a time if one is given.
  void go_to(int channel, std::optional<int> time = {});

  /// Fills the view with one pane. Passing nothing shows all the panes again.
  void fill_with(std::optional<int> pane);
  void toggle_fill(int pane) { fill_with(filled_ ? std::nullopt : std::optional(pane)); }
  /// Shows or hides the handles that deform the picture.
  void set_deforming(bool on);
  /// Increments the pipeline's seed, to show another random draw.
  void draw_anew();

 signals:
  void antenna_picked(int antenna);
  void fill_changed(bool filled);

 private:
  void show_frame(const Frame& frame);
  /// Returns whether the frame has deform handles to show.
  bool show_handles();
  void show_draft(const std::shared_ptr<const Draft>& draft);
  void take_click(QPointF point);
  void take_patch_click(int pane, Spot spot);
  void take_overview_click(const Picture& picture, Spot spot);

  Workspace& workspace_;
  WaterfallView* view_;
  PageBar* page_bar_;
  ScoreStrip* score_ = new ScoreStrip;
  Banner* banner_ = new Banner("banner");
  Banner* offer_ = new Banner("offer");
  std::optional<int> filled_;
  Page filled_page_ = Page::channels;
  bool deforming_ = false;
  bool stale_ = false;  ///< Whether the picture is out of date because a newer pipeline failed.
};

}  // namespace rfiscope::gui
