// `rfiscope render`: draws a page of the window to a PNG or PDF file, without a display.

#include <QGuiApplication>

#include <algorithm>

#include "app/commands.h"
#include "app/console.h"
#include "app/qt_arguments.h"
#include "config/pipeline_file.h"
#include "core/text.h"
#include "gui/figure/still.h"
#include "preview/budget.h"
#include "preview/previewer.h"

namespace rfiscope {
namespace {

/// Fills in all but the waterfall, edits and survey, which have to be read from files.
FrameSubject subject_of(const Arguments& arguments) {
  if ((arguments.page == Page::network) != arguments.model.has_value())
    throw UsageError("--page network and --model need each other.");
  const std::optional<NetworkUse> use =
      arguments.model ? std::optional(load_model(arguments)) : std::nullopt;
  FrameSubject subject{
      .pipeline = arguments.load_pipeline(use ? use->network.pipeline() : std::nullopt),
      .page = arguments.page,
      .focus = arguments.focus,
      // Only the network's page has a legend for hits and misses.
      .shows_errors = use.has_value(),
      .display = arguments.display,
      .gallery_page = arguments.gallery_page,
      .inspection = arguments.inspection,
      .noise_limit = arguments.noise_limit,
      .network = use,
      .transmitters = load_transmitters(arguments.bands)};
  if ((subject.page == Page::compare) != arguments.pinned.has_value())
    throw UsageError("--page compare and --compare, which names the pipeline A, need each other.");
  if (arguments.pinned) subject.pinned = load_pipeline(*arguments.pinned);
  if (!arguments.until) return subject;
  std::vector<std::string> names;
  std::ranges::transform(subject.pipeline.stages, std::back_inserter(names), &Stage::name);
  const auto found = std::ranges::find(names, *arguments.until);
  if (found == names.end())
    throw UsageError("The pipeline has no stage '{}'; {}", *arguments.until,
                     suggest(*arguments.until, names));
  if (std::ranges::count(names, *found) > 1)
    throw UsageError(
        "The pipeline has several stages called {}; tell them apart with a name in its file.",
        *found);
  subject.until = found - names.begin();
  return subject;
}

WaterfallId chosen_in(const Observation& observation, std::optional<int> number) {
  if (!number) return observation.first_to_show();
  WaterfallId id{0, *number};
  for (const WaterfallGroup& group : observation.groups()) {
    if (id.pol < std::ssize(group.pols)) return id;
    id = {id.group + 1, id.pol - static_cast<int>(group.pols.size())};
  }
  throw Error("--waterfall is {}, but the last of the selection is {}.", *number,
              *number - id.pol - 1);
}

void require_channel(const Frame& frame) {
  const std::string& wanted = frame.subject.display.channel;
  if (!wanted.empty() && std::ranges::count(frame.channels, wanted) == 0)
    throw UsageError("The result has no channel '{}'; {}", wanted, suggest(wanted, frame.channels));
}

/// Only warns, because the nearest patch is drawn instead, as in the window.
void warn_of_missing_patch(const Frame& frame) {
  const FrameSubject& subject = frame.subject;
  if (frame.thumbnails &&
      subject.gallery_page.first > std::max<std::int64_t>(0, std::ssize(*frame.thumbnails) - 1))
    warn(fmt::format("--first-patch is {}, but the waterfall gives {}.", subject.gallery_page.first,
                     count_of(std::ssize(*frame.thumbnails), "image")));
  const Shape canvas = frame.in_tiles ? frame.canvas : frame.plan.stage_inputs.back().canvas;
  if (subject.focus && (subject.focus->row >= canvas.rows || subject.focus->col >= canvas.cols))
    warn(fmt::format("--patch is {},{}, but the patches cover {} x {} samples.", subject.focus->row,
                     subject.focus->col, canvas.rows, canvas.cols));
}

}  // namespace

void commands::render(const Arguments& arguments) {
  gui::require_figure_name(arguments.output);
  FrameRequest request{
      .subject = subject_of(arguments), .viewport = arguments.viewport, .filled = arguments.pane};
  FrameSubject& subject = request.subject;
  arguments.require_distinct_output();
  Observation observation = open_observation(arguments.input);
  PendingFile file(arguments.output, arguments.existing);

  ProgressLine line("Rendering");
  const WaterfallId id = chosen_in(observation, arguments.waterfall);
  const WaterfallGroup& group = observation.groups()[id.group];
  const bool reads_all = subject.page == Page::overview || needs_first_pass(subject.pipeline);
  const std::unique_ptr<Backend> backend =
      start_backend(arguments, Demand::of_residuals(reads_all ? samples_of(observation.groups())
                                                              : group.layout().samples()));
  const PreviewBudget budget(*backend, Memory::within(arguments.input.memory));
  subject.edits = std::make_shared<Edits>(open_edits(arguments, observation));
  const Shape whole = group.layout().shape;
  const Shape shape = budget.shape_for(group, subject.needs_siblings());
  if (subject.page == Page::overview) {
    FirstPassCache first_passes(observation.input());
    const SurveyEngine engine{*backend, subject.pipeline, first_passes};
    subject.survey = std::make_shared<Survey>(
        survey_observation(observation, *subject.edits, survey_bytes_within(arguments.input.memory),
                           &engine, std::ref(line)));
  }
  subject.waterfall = std::make_shared<Waterfall>(
      read_waterfall(observation, id, shape, subject.needs_siblings(), std::ref(line)));
  if (shape != whole && subject.shows_waterfall() && TiledView::tiles_for(subject).empty()) {
    throw Error(
        "The first waterfall of {} has {} x {} samples, too many to draw through a pipeline that "
        "needs a whole axis; {}, or raise --memory.",
        observation.name_of_files(group), whole.rows, whole.cols, how_to_select_less(group));
  }

  QtArguments none;
  qputenv("QT_QPA_PLATFORM", "offscreen");
  qputenv("QT_LOGGING_RULES", "*.warning=false");
  const QGuiApplication application(none.count, none.values.data());
  const gui::Figure::Look look{
      {arguments.picture.cols, arguments.picture.rows}, QFont("sans", 10), arguments.viewport};
  const double ratio =
      lower_case(arguments.output.extension().string()) == ".pdf" ? gui::kPrintRatio : 1;

  Previewer previewer(*backend, budget.canvas_bytes());
  // The first frame says how many panes there are, and so how large each can be.
  Frame frame = previewer.frame(request, std::ref(line));
  require_channel(frame);
  if (request.filled && !frame.filled)
    throw UsageError("--pane is {}, but the page has {}.", *request.filled,
                     count_of(std::ssize(frame.panes), "pane"));
  if (subject.page != Page::overview) warn_of_missing_patch(frame);
  gui::Figure(frame, look).set_raster_sizes(request, ratio);
  do {
    frame = previewer.frame(request, part_of(std::ref(line), frame.share_drawn, frame.share_drawn));
  } while (frame.share_drawn < 1);
  ++request.limits_epoch;
  frame = previewer.frame(request, std::ref(line));

  const auto [printed, captioned] = gui::Figure::for_print(frame, look);
  gui::save_figure({printed, captioned}, ratio, file);
  for (const StageWarning& warning : frame.plan.warnings) warn(warning.sentence);
  fmt::print("Drew {} in {}.\n", frame.findings ? "the overview" : subject.waterfall->name(),
             arguments.output.string());
}

}  // namespace rfiscope
