#include "gui/actions/commands.h"

#include "workflows/command_line.h"

namespace rfiscope::gui {
namespace {

CommandLine processing(const char* name, const Workspace& workspace, const std::string& origin) {
  CommandLine line(name);
  line.add_input(workspace.observation()->input());
  line.add_pipeline(workspace.pipeline(), origin);
  const Input& input = workspace.observation()->input();
  const EditBook& book = workspace.edits();
  const std::optional<Path>& chosen = book.chosen_file();
  if (chosen && !book.edits()->empty()) {
    line.add("--edits", std::filesystem::absolute(*chosen).string());
  } else if (book.edits()->empty() && (chosen || book.has_fault()) && !input.files.empty()) {
    line.add("--no-edits");
  }
  return line;
}

void add_display(CommandLine& line, const Display& display, const Frame& frame) {
  const auto add_choice = [&](const char* option, const auto& words, auto chosen) {
    if (static_cast<int>(chosen) != 0) line.add(option, words.at(static_cast<int>(chosen)));
  };
  add_choice("--part", Display::kParts, display.part);
  add_choice("--colours", Display::kColours, display.colours);
  add_choice("--limits", Display::kCuts, display.cut);
  if (display.downsampling)
    line.add("--shrink", Display::kDownsamplings.at(static_cast<int>(*display.downsampling)));
  if (display.opacity != Display::kUsualOpacity)
    line.add("--opacity", std::to_string(display.opacity));
  if (std::ranges::count(frame.channels, display.channel) > 0)
    line.add("--channel", display.channel);
  std::string shown;
  for (const auto& [name, on] : kDisplaySwitches) {
    if (display.*on) shown += (shown.empty() ? "" : ",") + std::string(name);
  }
  if (!shown.empty()) line.add("--show", shown);
}

}  // namespace

std::string export_command(const Workspace& workspace, const std::string& origin) {
  CommandLine line = processing("export", workspace, origin);
  line.add("-o", "patches.h5");
  return line.text();
}

std::string render_command(const Workspace& workspace, const std::string& origin,
                           const Figure& figure) {
  CommandLine line = processing("render", workspace, origin);
  const FrameSubject& subject = workspace.subject();
  const auto [group, pol] = workspace.chosen();
  std::size_t number = pol;
  for (const WaterfallGroup& earlier : std::span(workspace.observation()->groups()).first(group))
    number += earlier.pols.size();
  line.add("--waterfall", std::to_string(number));
  if (subject.page != Page::channels) line.add("--page", kPages.at(static_cast<int>(subject.page)));
  if (subject.page == Page::compare) line.add_document("--compare", subject.pinned.value());
  if (subject.page == Page::overview) line.add("--threshold", fmt::to_string(subject.noise_limit));
  if (const std::optional<NetworkUse> use = workspace.shown_network()) {
    // A network that was trained here has no file until it is saved.
    const Path& file = use->network.file();
    line.add("--model", file.empty() ? "model.pt2" : std::filesystem::absolute(file).string());
    line.add("--threshold", fmt::to_string(use->threshold));
  }
  if (subject.page == Page::inspect) {
    line.add("--across", Inspection::kAcross.at(static_cast<int>(subject.inspection.across)));
    line.add("--inspect", Inspection::kShows.at(static_cast<int>(subject.inspection.shows)));
  }
  if (figure.frame().filled) line.add("--pane", std::to_string(*figure.frame().filled));
  if (subject.page == Page::patches)
    line.add("--first-patch", std::to_string(subject.gallery_page.first));
  if (subject.page == Page::patches && subject.gallery_page.by_share) line.add("--by-share");
  if (subject.until) line.add("--until", subject.pipeline.stages[*subject.until].name);
  if (subject.focus)
    line.add("--patch", fmt::format("{},{}", subject.focus->row, subject.focus->col));
  if (const auto [rows, cols] = figure.look().viewport; figure.look().viewport != Viewport()) {
    const auto share = [](double end) { return fmt::format("{:.9g}", std::clamp(end, 0.0, 1.0)); };
    line.add("--zoom", share(rows.low) + ',' + share(rows.high) + ',' + share(cols.low) + ',' +
                           share(cols.high));
  }
  add_display(line, subject.display, figure.frame());
  if (const std::optional<Path>& table = workspace.transmitter_table())
    line.add("--bands", std::filesystem::absolute(*table).string());
  line.add("--width", std::to_string(figure.look().size.width()));
  line.add("--height", std::to_string(figure.look().size.height()));
  line.add("-o", "figure.png");
  return line.text();
}

}  // namespace rfiscope::gui
