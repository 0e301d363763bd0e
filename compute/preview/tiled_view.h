// The preview of a waterfall that goes through the pipeline in tiles. The pictures that zoom are
// put together from the tiles in view, a few for each frame. All else is that of the tile at the
// centre.

#pragma once

#include <list>

#include "preview/preview_runner.h"
#include "preview/reduced_picture.h"

namespace rfiscope {

class TiledView {
 public:
  /// Makes the pictures of one tile, as of any waterfall.
  using PageMaker = std::function<Frame(const FrameSubject&, PreviewRunner&, const Progress&)>;

  /// Returns the tiles in which to show the subject. Without any, the part that was read is shown.
  static std::vector<Tile> tiles_for(const FrameSubject& subject);

  TiledView(Backend& backend, std::int64_t canvas_bytes, PageMaker make_page)
      : backend_(backend), canvas_bytes_(canvas_bytes), make_page_(std::move(make_page)) {}

  /// Works for a fraction of a second. Ask again while the frame's `share_drawn` is below 1.
  Frame frame(const FrameRequest& request, const std::vector<Tile>& tiles,
              const Progress& progress);

 private:
  /// The zooming pictures on one grid, and the tiles that they still lack.
  struct Sketch {
    Viewport viewport;
    BlockGrid grid;  ///< On the waterfall. A resized picture has a grid of its own.
    std::vector<ReducedPicture> pictures;
    std::vector<int> lacking;  ///< The next is at the back.
    std::size_t wanted = 0;
  };

  /// The sketches of one subject: of the whole waterfall, and of the part that is zoomed in on.
  struct Sweep {
    FrameSubject subject;
    Sketch whole;
    std::optional<Sketch> detail;

    Sketch& shown() { return detail ? *detail : whole; }
  };

  struct HeldTile {
    int index;
    std::shared_ptr<const Waterfall> waterfall;
    PreviewRunner runner;
  };

  void start(const FrameSubject& subject, const std::vector<Tile>& tiles);
  std::shared_ptr<const Waterfall> read(int index);
  void run_on_sample(const Pipeline& stages, int pols, const TileVisitor& visitor);
  Frame page_of(int index, FrameSubject subject, const Progress& progress);
  Sketch sketch_of(const Viewport& viewport) const;
  void aim(Sweep& sweep, const FrameSubject& subject, const Viewport& viewport) const;
  void advance(Sweep& sweep, const Progress& progress);
  Frame centre_frame(const FrameRequest& request, const Progress& progress);

  Backend& backend_;
  std::int64_t canvas_bytes_;
  PageMaker make_page_;

  FrameSubject subject_;
  OwnObservation observation_;
  std::vector<Tile> tiles_;
  std::vector<Break> breaks_;
  std::shared_ptr<WholeMeasures> measures_;
  std::map<int, std::shared_ptr<const Waterfall>> sample_;  ///< The tiles that give the measures.
  std::list<HeldTile> held_;                                ///< The most recently used first.
  Shape pixels_;
  std::optional<Frame> centre_;
  int centre_index_ = 0;
  /// The input is swept by itself, since that is quick, and no change of the pipeline undoes it.
  Sweep input_;
  Sweep result_;
};

}  // namespace rfiscope
