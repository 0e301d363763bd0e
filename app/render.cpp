#include <QBuffer>
#include <QGuiApplication>

#include "app/commands.h"
#include "app/console.h"
#include "app/qt_arguments.h"
#include "core/text.h"
#include "gui/figure/still.h"
#include "gui/theme.h"
#include "stages/stages.h"

namespace rfiscope {

void commands::render(const Arguments& arguments) {
  if (lower_case(arguments.output.extension().string()) != ".png") {
    throw UsageError("-o is '{}'; expected a name that ends in .png.", arguments.output.string());
  }
  FrameRequest request{.subject = {.pipeline = arguments.load_pipeline()},
                       .shrinking = arguments.shrinking};
  require_distinct(arguments.output, arguments.input.paths());
  arguments.require_distinct_output();
  Observation observation = open_observation(arguments.input);
  PendingFile file(arguments.output, arguments.existing);
  ProgressLine line("Rendering");
  const std::unique_ptr<Backend> backend = make_backend(arguments.device);
  const WaterfallId id = observation.first_to_show();
  const Group& group = observation.groups()[id.group];
  const Shape shape = group.layout().shape;
  const Memory memory = prepare_preview(*backend, arguments.input.memory);
  const bool with_siblings = combining_stages(request.subject.pipeline) > 0;
  if (previewable_shape(group, *backend, memory, with_siblings) != shape) {
    throw Error(
        "The first waterfall of {} has {} x {} samples, too many to draw; {}, or raise --memory.",
        observation.name_of_files(group), shape.rows, shape.cols, how_to_select_less(group));
  }
  request.subject.waterfall = std::make_shared<Waterfall>(
      read_waterfall(observation, id, shape, with_siblings, std::ref(line)));
  request.subject.edits = std::make_shared<Edits>(open_edits(arguments, observation));

  request.subject.judged = false;  // A picture has no key to their colours.

  QtArguments none;
  qputenv("QT_QPA_PLATFORM", "offscreen");
  qputenv("QT_LOGGING_RULES", "*.warning=false");
  const QGuiApplication application(none.count, none.values.data());
  const gui::Figure::Look look{{arguments.picture.cols, arguments.picture.rows}, QFont("sans", 10)};
  Previewer previewer(*backend, canvas_bytes_within(*backend, memory));
  // The first frame says how many panes there are, and so how large each can be.
  Frame frame = previewer.frame(request, std::ref(line));
  request.pixels = gui::Figure(frame, look).pane_pixels(1);
  ++request.limits_epoch;
  frame = previewer.frame(request, std::ref(line));

  QBuffer png;
  gui::paint_still({frame, look}, *backend, gui::palette_of(gui::Theme::light)).save(&png, "PNG");
  file.write({png.data().constData(), static_cast<std::size_t>(png.size())});
  file.commit();
  for (const Notice& warning : frame.plan.warnings) warn(warning.sentence);
  fmt::print("Drew {} in {}.\n", frame.subject.waterfall->name(), arguments.output.string());
}

}  // namespace rfiscope
