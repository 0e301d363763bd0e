#include "app/arguments.h"

#include "app/cluster.h"
#include "app/console.h"
#include "app/options.h"
#include "stages/roles.h"

namespace rfiscope {
namespace {

void declare_simulate(Options options, Arguments& to) {
  options.output("The UVH5 file to write");
  Simulation& simulation = to.simulation;
  options.number("--antennas", simulation.antennas, 1, 2048, "Antennas");
  options.number("--channels", simulation.channels, 1, 1 << 22, "Channels from 100 to 200 MHz");
  options.number("--times", simulation.times, 1, 1 << 24, "Integrations of 2 s");
  options.number("--pols", simulation.pols, 1, 4, "The first so many of XX, YY, XY and YX");
  options.number("--seed", simulation.seed, 0, UINT32_MAX,
                 "Chooses the sky, the noise and the RFI");
  options.real("--amount", simulation.amount, {0, 16}, "Multiplies the number of transmitters");
  options.real("--weakest", simulation.strengths.low, {0.01, 1e6}, "The least RFI, in sigma");
  options.real("--strongest", simulation.strengths.high, {0.01, 1e6}, "The most");
  const auto scene = [&]() -> SceneRequest& {
    return simulation.scene ? *simulation.scene : simulation.scene.emplace();
  };
  options.flag("--varied", "Draws a harder sky, bandpass, gains and RFI from the seed", scene);
  options.value(
      "--sky", "X", "Like --varied, with a sky of this many times the noise",
      [=](const std::string& text) { scene().sky = real_number("--sky", text, {0, 1000}); });
  options.value(
      "--sources", "N", "Like --varied, with this many sources",
      [=](const std::string& text) { scene().sources = whole_number("--sources", text, 1, 1000); });
  options.value(
      "--fringes", "X", "Like --varied, with fringes of up to this many turns in 512 times",
      [=](const std::string& text) { scene().fringes = real_number("--fringes", text, {0, 256}); });
  options.value("--truth", "FILE", "Writes the true labels to this UVFlag file, not as flags",
                [&](const std::string& name) { to.truth = name; });
}

std::vector<double> numbers_in(const char* option, const std::string& text, std::size_t count,
                               Range allowed) {
  std::vector<double> numbers;
  for (const std::string& word : split(text, ','))
    numbers.push_back(parse_number(word).value_or(NAN));
  const auto fits = [&](double number) { return number >= allowed.low && number <= allowed.high; };
  if (numbers.size() != count || !std::ranges::all_of(numbers, fits))
    throw UsageError("{} is '{}'; expected {} numbers from {} to {}, with commas between.", option,
                     text, count, allowed.low, allowed.high);
  return numbers;
}

void declare_display(Options options, Display& display) {
  options.choice("--part", display.part, Display::kParts, "Of the input");
  options.choice("--colours", display.colours, Display::kColours, "The colour map");
  options.choice("--limits", display.cut, Display::kCuts, "How the colour bars' ends are found");
  options.value(
      "--shrink", "max|mean",
      "How samples that share a pixel are shown (max, or mean for few bits)",
      [&](const std::string& text) {
        display.downsampling = static_cast<Downsampling>(index_of(
            "--shrink", text, {Display::kDownsamplings.begin(), Display::kDownsamplings.end()}));
      });
  options.number("--opacity", display.opacity, 0, 100, "Of the labels, in percent");
  options.value("--channel", "NAME", "The one to show of patches or a comparison (log_amplitude)",
                [&](std::string name) {
                  std::ranges::replace(name, '_', ' ');
                  display.channel = lower_case(name);
                });
  std::vector<std::string> names;
  std::ranges::transform(kDisplaySwitches, std::back_inserter(names), &DisplaySwitch::name);
  options.values("--show", "WHAT,...", "Any of " + list_of(names, "and"),
                 [&display, names](const std::string& text) {
                   for (const std::string& word : split(text, ','))
                     display.*kDisplaySwitches.at(index_of("--show", word, names)).on = true;
                 });
}

void declare_threshold(Options options, Arguments& to, const std::string& help) {
  options.value("--threshold", "X", help, [&to](const std::string& text) {
    to.threshold = parse_number(text);
    if (!to.threshold) throw UsageError("--threshold is '{}'; expected a number.", text);
  });
}

void declare_render(Options options, Arguments& to) {
  options.output("The PNG or PDF file to write");
  options.number("--width", to.picture.cols, 400, 8192, "In pixels");
  options.number("--height", to.picture.rows, 300, 8192, "In pixels");
  options.choice("--page", to.page, kPages, "What to draw");
  options.value("--waterfall", "N",
                "Which of the selected ones, from 0 (the first cross-correlation)",
                [&](const std::string& text) {
                  to.waterfall = whole_number("--waterfall", text, 0, INT32_MAX);
                });
  options.choice("--across", to.inspection.across, Inspection::kAcross,
                 "What the inspect page puts side by side");
  options.choice("--inspect", to.inspection.shows, Inspection::kShows, "What it shows of them");
  options.value(
      "--pane", "N", "Fills the figure with one pane, counted from 0",
      [&](const std::string& text) { to.pane = whole_number("--pane", text, 0, INT32_MAX); });
  options.value("--compare", "FILE|PRESET", "The pipeline A, for the compare page",
                [&](const std::string& name) { to.pinned = name; });
  options.value("--until", "STAGE", "Draws this stage's output",
                [&](const std::string& name) { to.until = name; });
  options.value("--zoom", "ROW,ROW,COLUMN,COLUMN",
                "Where the view starts and ends, as shares of the picture",
                [&](const std::string& text) {
                  const std::vector<double> ends = numbers_in("--zoom", text, 4, {0, 1});
                  to.viewport = {{ends[0], ends[1]}, {ends[2], ends[3]}};
                  if (ends[1] - ends[0] < 1e-9 || ends[3] - ends[2] < 1e-9)
                    throw UsageError("--zoom is '{}'; each end must exceed its start.", text);
                });
  options.value("--patch", "ROW,COLUMN", "Chooses the patch that has this sample",
                [&](const std::string& text) {
                  const std::vector<double> place = numbers_in("--patch", text, 2, {0, INT32_MAX});
                  to.focus = {static_cast<int>(place[0]), static_cast<int>(place[1])};
                });
  options.number("--first-patch", to.gallery_page.first, 0, INT32_MAX,
                 "Draws the gallery's page that has it");
  options.flag("--by-share", to.gallery_page.by_share, "Sorts the gallery by RFI share");
  options.model();
  declare_threshold(options, to,
                    fmt::format("Of the noise spectrum, in sigma ({}), or of a model's predictions",
                                kUsualNoiseLimit));
  options.bands();
  declare_display(options, to.display);
}

void declare_splitting(Options options, Splitting& splitting, const char* help) {
  options.value("--split", "train=0.8,val=0.1,test=0.1", help,
                [&](const std::string& text) { splitting.shares = Splitting::parse_shares(text); });
  options.choice("--split-by", splitting.by, Splitting::kByNames,
                 "What the splits have no share of in common");
  options.value("--split-gap", "N",
                "The times left out between splits (a hundredth of all, and 1 at least)",
                [&](const std::string& text) {
                  splitting.gap = whole_number("--split-gap", text, 0, 1 << 30);
                });
}

void declare_export(Options options, Arguments& to) {
  Recipe& recipe = to.recipe;
  options.output("The dataset to write: a file for hdf5, and otherwise a directory");
  options.choice("--format", recipe.storage.format, Storage::kFormats, "The dataset's format");
  options.flag("--gzip", recipe.storage.gzip, "Compresses an HDF5 dataset");
  options.flag("--float16", recipe.storage.half, "Stores the images in half precision");
  options.number("--samples-per-batch", recipe.storage.samples_per_batch, 1, INT32_MAX,
                 "Of each file in the torch format");
  declare_splitting(options, recipe.splitting, "Divides the data among splits");
  options.needs({"--split-by", "--split-gap"}, "--split");
  options.flag("--shuffle", recipe.shuffle,
               "Puts the images in an order drawn from the pipeline's seed");
  options.value("--max-patches", "N", "Keeps so many images at most, drawn from all",
                [&](const std::string& text) {
                  recipe.most = whole_number("--max-patches", text, 1, INT32_MAX);
                });
  options.flag("--resume", to.resume, "Goes on from where the same export was stopped");
  options.value("--shard", "I/N|auto",
                "Does only this share of the work, counted from 0; auto asks Slurm or MPI",
                [&](const std::string& text) {
                  recipe.shard = parse_shard(text);
                  to.from_job_array = lower_case(text) == "auto" && in_job_array();
                  to.gpu = rank_on_node();
                });
}

void declare_predictions(Options options, Arguments& to) {
  const auto files = [&to]() -> PredictionFiles& {
    return to.predictions ? *to.predictions : to.predictions.emplace();
  };
  options.value("--predictions", "FILE",
                "A network's output for each image of a dataset: .npy, .pt or HDF5",
                [=](const std::string& name) { files().predictions = name; });
  options.value("--from", "DATASET", "That dataset, or a split of it as in data.h5/test",
                [=](const std::string& name) { files().dataset = name; });
  options.needs({"--from"}, "--predictions");
  options.needs({"--predictions"}, "--from");
  options.model();
  options.exclude("--model", "--predictions");
  declare_threshold(options, to, "The least prediction that is RFI (the model's own, or 0.5)");
}

void declare_train(Options options, Arguments& to) {
  options.output("The model to write: NAME.onnx, or NAME.pt2 for a PyTorch exported program",
                 false);
  options.python();
  options.several("--compare", "FILE|PRESET",
                  "Other pipelines to train on the same data and labels", to.compared);
  options.flag("--quick", to.quick,
               "Trains a tiny network briefly, which is enough to rank pipelines");
  options.value("--size", "tiny|small|large", "Of the U-Net (small)", [&](const std::string& text) {
    to.size = static_cast<TrainingEffort::Size>(
        index_of("--size", text, {TrainingEffort::kSizes.begin(), TrainingEffort::kSizes.end()}));
  });
  options.value(
      "--steps", "N", fmt::format("Of the optimiser ({})", TrainingEffort().steps),
      [&](const std::string& text) { to.steps = whole_number("--steps", text, 1, 100'000'000); });
  options.flag("--as-is", to.as_is,
               "Leaves out training's own augmentation, to judge the pipeline's");
  options.number("--seed", to.training_seed, 0, INT32_MAX,
                 "Chooses the first weights, the order and the draws");
  options.value("--seeds", "N", "The networks to train for each pipeline (1, or 3 with --compare)",
                [&](const std::string& text) { to.seeds = whole_number("--seeds", text, 1, 100); });
  declare_splitting(options, to.recipe.splitting,
                    "The shares to train on and to hold out (train=0.8,test=0.2)");
  options.flag("--json", to.json, "Prints JSON");
}

/// Without --model, --threshold is for the noise spectrum or for --predictions.
void settle_threshold(Arguments& arguments) {
  if (!arguments.threshold || arguments.model) return;
  if (arguments.command == Command::render) {
    arguments.noise_limit =
        real_number("--threshold", fmt::to_string(*arguments.threshold), kNoiseLimits);
    return;
  }
  if (!arguments.predictions) throw UsageError("--threshold requires --predictions or --model.");
  arguments.predictions->threshold = *arguments.threshold;
  arguments.predictions->threshold_chosen = true;
}

void declare_commands(CLI::App& app, Arguments& to) {
  const auto command = [&](Command which, const char* name, const char* help) {
    CLI::App& sub = *app.add_subcommand(name, help)->group("Commands");
    sub.callback([&to, which] { to.command = which; });
    return Options(sub, to);
  };
  const auto processing = [](Options options,
                             const char* edits =
                                 "Painted labels to use in place of those beside the files") {
    options.files("Observations; with none, the built-in one");
    options.pipeline();
    options.edits(edits);
    options.selection();
    return options;
  };
  Options window = processing({app, to}, "Where to keep painted labels, if not beside the files");
  window.bands();
  declare_predictions(window, to);

  Options info = command(Command::info, "info", "Say what files hold, or what this machine has");
  info.files("Observations");
  info.flag("--json", to.json, "Prints JSON: an object for one file, a list for several");
  info.flag("--flags", to.flags, "Adds the flagged share, which takes a read of the whole file");
  info.flag("--system", to.system,
            "Describes this machine and build in place of files, as a bug report needs");
  info.exclude("--system", "FILE");

  declare_export(processing(command(Command::export_dataset, "export",
                                    "Run the pipeline and write a dataset")),
                 to);

  Options merge = command(Command::merge, "merge", "Join the shards of an export");
  merge.paths("SHARD", "The shards; with none, those that lie beside the output");
  merge.output("The dataset to write, as the export named it");
  merge.flag("--link,!--copy", to.link,
             "Makes an HDF5 result refer to the shards' images, which must then stay beside it; "
             "--copy, the default, does not");

  Options pipeline =
      command(Command::pipeline, "pipeline", "Print or save a pipeline, also as SAM-RFI's config");
  pipeline.pipeline_source();
  pipeline.output("The file to write; with none, it is printed", false);
  pipeline.flag(
      "--processing", to.processing,
      "Writes the processing section of SAM-RFI and rfi_toolbox, and keeps the rest of the file");

  declare_render(processing(command(Command::render, "render",
                                    "Draw a page of the window, without a display")),
                 to);

  Options fit = processing(
      command(Command::fit, "fit", "Fit the channels' ranges, mean and std to the data"));
  fit.output("The pipeline file to write");
  fit.flag("--keep-ranges", to.keep_ranges, "Renews only the mean and std");

  Options flag = processing(
      command(Command::flag, "flag", "Run the flaggers or a network, and save or score the flags"));
  flag.output("The UVFlag file to write, or for a plain array the .npy file", false);
  flag.flag("--in-place", to.in_place,
            "Updates the flags of UVH5 files or Measurement Sets, and keeps the old ones");
  flag.values(
      "--apply", "FILE",
      "Adds the flags of a UVFlag or calibration file, and runs no flagger; may be repeated",
      [&](const std::string& name) { to.apply.emplace_back(name); });
  flag.flag("--restore", to.restore, "Undoes the last --in-place");
  flag.flag("--score", to.score, "Compares what is found with the true labels");
  flag.flag("--json", to.json, "Prints JSON");
  declare_predictions(flag, to);
  for (const char* other :
       {"--pipeline", "--set", "--labels", "--predictions", "--model", "--score", "--restore"})
    flag.exclude("--apply", other);

  declare_train(processing(command(Command::train, "train",
                                   "Train a U-Net, or find out which pipeline trains it best")),
                to);

  declare_simulate(command(Command::simulate, "simulate", "Write an observation with known RFI"),
                   to);

  Options stages = command(Command::stages, "stages", "List the stages and their keys");
  stages.flag("--json", to.json, "Prints JSON");
  stages.flag("--markdown", to.markdown, "Prints the manual's page");
}

CommandHelp help_of(const CLI::App& command) {
  CommandHelp help{command.get_name(), command.get_description()};
  for (const CLI::Option* option : command.get_options()) {
    CommandHelp::Option& entry = help.options.emplace_back();
    for (const std::string& name : option->get_snames()) entry.names.push_back("-" + name);
    for (const std::string& name : option->get_lnames()) entry.names.push_back("--" + name);
    if (option->get_positional()) {
      entry.form = option->get_name();
    } else if (option->get_items_expected_max() > 0) {
      entry.form = option->get_type_name();
    }
    entry.help = option->get_description();
  }
  return help;
}

/// Keeps a misspelt command from being reported as a missing file.
void refuse_unknown_command(const CLI::App& app, const std::string& word) {
  std::vector<std::string> names;
  for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
  if (word.starts_with('-') || word.find_first_of("./") != std::string::npos) return;
  if (std::ranges::count(names, word) > 0 || std::filesystem::exists(word)) return;
  throw UsageError("There is no command or file '{}'; {}", word, suggest(word, names));
}

/// Options before the command would be parsed as the window's, and some silently ignored.
void refuse_options_before_command(const CLI::App& app) {
  const auto chosen = app.get_subcommands();
  const auto given = app.get_options([](const CLI::Option* option) { return option->count() > 0; });
  if (chosen.empty() || given.empty()) return;
  throw UsageError("{} comes before the command {}; put it after.", given.front()->get_name(),
                   chosen.front()->get_name());
}

}  // namespace

std::string Arguments::pipeline_name() const {
  const char* usual = input.format.cube ? "cube" : "default";
  return pipeline.value_or(command != Command::flag        ? usual
                           : predictions || !apply.empty() ? "raw"
                                                           : "flag");
}

Pipeline Arguments::load_pipeline(const std::optional<Pipeline>& of_model) const {
  std::vector<std::string> notes;
  Pipeline loaded =
      of_model && !pipeline ? *of_model : rfiscope::load_pipeline(pipeline_name(), &notes);
  std::ranges::for_each(notes, warn);
  try {
    for (const std::string& setting : settings) apply_setting(loaded, setting);
  } catch (const Error& problem) {
    throw UsageError("{}", problem.what());
  }
  return inference ? for_inference(loaded) : loaded;
}

void Arguments::require_distinct_output(bool is_pipeline) const {
  std::vector<Path> read = input.paths();
  read.insert(read.end(),
              {edits.value_or(""), pinned.value_or(""), bands.value_or(""), model.value_or("")});
  read.insert(read.end(), compared.begin(), compared.end());
  // A pipeline may overwrite its own file, unless other contents of the file would be lost.
  if (pipeline &&
      (!is_pipeline || Dataset::is_at(*pipeline) || (!processing && is_config(*pipeline))))
    read.emplace_back(*pipeline);
  require_distinct(output, read);
}

std::vector<CommandHelp> describe_commands() {
  Arguments unused;
  CLI::App app("Open the window");
  declare_commands(app, unused);
  std::vector<CommandHelp> all{help_of(app)};
  for (const CLI::App* command : app.get_subcommands({})) all.push_back(help_of(*command));
  return all;
}

std::optional<Arguments> parse_arguments(int argc, char** argv) {
  Arguments arguments;
  CLI::App app(
      "Tune and export the preprocessing that RFI-finding networks train on.\n"
      "With no command, opens the window.",
      "rfiscope");
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  app.set_version_flag("--version", fmt::format("rfiscope {}", program_version()));
  app.require_subcommand(0, 1);
  declare_commands(app, arguments);
  if (argc > 1) refuse_unknown_command(app, argv[1]);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& problem) {
    const auto chosen = app.get_subcommands();
    throw UsageError("{}; see 'rfiscope {}--help'.", problem.what(),
                     chosen.empty() ? "" : chosen.front()->get_name() + " ");
  }
  refuse_options_before_command(app);
  settle_threshold(arguments);
  arguments.input.validate_options();
  return arguments;
}

}  // namespace rfiscope
