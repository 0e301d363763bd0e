#include "gui/figure/layers.h"

#include "gui/figure/decorations.h"
#include "gui/figure/histogram_plots.h"
#include "gui/figure/occupancy_plots.h"
#include "gui/figure/profile_plots.h"

namespace rfiscope::gui {

std::array<Layer, 4> layers_of(const Figure& figure) {
  return {
      {{{{}, figure.look().size}, paint_decorations},
       {figure.layout().strip,
        figure.frame().findings && figure.plot_count() > 0 ? paint_occupancies : paint_histograms},
       {figure.layout().side_band, paint_side_profile},
       {figure.layout().top_band, paint_top_profile}}};
}

}  // namespace rfiscope::gui
