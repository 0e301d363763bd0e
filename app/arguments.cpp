#include "app/arguments.h"

#include <CLI/CLI.hpp>

#include "config/pipeline_file.h"
#include "config/setting.h"
#include "core/error.h"
#include "core/resources.h"
#include "core/text.h"
#include "io/selection/filter.h"

namespace rfiscope {
namespace {

using Take = std::function<void(const std::string&)>;

std::int64_t whole_number(const std::string& option, const std::string& text, std::int64_t least,
                          std::int64_t most) {
  const std::optional<std::int64_t> number = parse_whole(text, most);
  if (!number || *number < least) {
    throw UsageError("{} is '{}'; expected a whole number from {} to {}.", option, text, least,
                     most);
  }
  return *number;
}

/// Declares the options that commands share, and says where their values go.
class Options {
 public:
  Options(CLI::App& app, Arguments& arguments) : app_(app), to_(arguments) {}

  void value(const std::string& name, const char* form, const std::string& help, const Take& take) {
    app_.add_option_function<std::string>(name, take, help)->type_name(form);
  }

  /// May be repeated.
  void values(const std::string& name, const char* form, const std::string& help,
              const Take& take) {
    const auto take_all = [=](const std::vector<std::string>& given) {
      std::ranges::for_each(given, take);
    };
    app_.add_option_function<std::vector<std::string>>(name, take_all, help)
        ->type_name(form)
        ->allow_extra_args(false);
  }

  template <class Integer>
  void number(const std::string& name, Integer& target, std::int64_t least, std::int64_t most,
              const char* help) {
    value(name, "N", fmt::format("{} ({})", help, target), [=, &target](const std::string& text) {
      target = static_cast<Integer>(whole_number(name, text, least, most));
    });
  }

  void real(const std::string& name, double& target, Range range, const char* help) {
    value(name, "X", fmt::format("{} ({})", help, target), [=, &target](const std::string& text) {
      const std::optional<double> number = parse_number(text);
      if (!number || *number < range.low || *number > range.high)
        throw UsageError("{} is '{}'; expected a number from {} to {}.", name, text, range.low,
                         range.high);
      target = *number;
    });
  }

  void files(const char* help, bool required = false) {
    Input& input = to_.input;
    const auto take = [&](const std::vector<std::string>& names) {
      input.files.insert(input.files.end(), names.begin(), names.end());
    };
    app_.add_option_function<std::vector<std::string>>("FILE", take, help)
        ->type_name("")
        ->required(required);
    const auto text = [&](const char* name, const char* form, const char* meaning,
                          std::string& target) {
      app_.add_option(name, target, meaning)->type_name(form)->group("Reading");
    };
    text("--column", "NAME", "The column of a Measurement Set (DATA, or else FLOAT_DATA)",
         input.format.column);
    text("--dataset", "PATH", "The array of a plain HDF5 file", input.format.dataset);
    text("--label-dataset", "PATH", "Its labels, of the same shape", input.format.label_dataset);
    text("--axes", "n,time,channel", "The axes of a plain array, if not (..., channel, time)",
         input.format.axes);
    app_.add_flag("--cube", input.format.cube, "Takes three axes of a plain array as one image")
        ->group("Reading");
    value("--memory", "SIZE", "The most memory to use (2GB)",
          [&to = to_](const std::string& size) { to.input.memory = parse_memory(size); });
    app_.get_option("--memory")->group("Reading");
  }

  void selection() {
    Input& input = to_.input;
    values("--labels", "FILE", "A UVFlag or .npy file to take the labels from; may be repeated",
           [&](const std::string& name) { input.labels.emplace_back(name); });
    app_.get_option("--labels")->group("Reading");
    app_.add_flag("--separate", input.separate, "Keeps files apart that would be joined in time")
        ->group("Reading");

    for (const SelectionOption& option : kSelectionOptions) {
      values(option.name, option.example, option.help, [&](const std::string& text) {
        // An empty shell variable must not select everything.
        if (trimmed(text).empty())
          throw UsageError("{} is empty; leave it out to take all.", option.name);
        std::string& all = input.selection.*option.text;
        all += (all.empty() ? "" : ",") + text;
      });
      app_.get_option(option.name)->group("Selection");
    }
    using Correlations = Selection::Correlations;
    const auto choose = [&](const char* name, Correlations kind, const char* help) {
      return app_
          .add_flag_callback(
              name, [&input, kind] { input.selection.correlations = kind; }, help)
          ->group("Selection");
    };
    choose("--autos", Correlations::autos, "Only autocorrelations")
        ->excludes(choose("--no-autos", Correlations::crosses, "No autocorrelations"));
  }

  void pipeline() {
    value("--pipeline", "FILE|PRESET",
          "A YAML file, or the preset " + list_of(preset_names(), "or"),
          [&to = to_](const std::string& text) { to.pipeline = text; });
    values("--set", "STAGE.KEY=VALUE", "Changes one key of the pipeline; may be repeated",
           [&to = to_](const std::string& text) { to.settings.push_back(text); });
    value("--device", "auto|cuda|cpu", "Where to compute; auto takes a GPU if there is one",
          [&to = to_](const std::string& text) {
            const std::map<std::string, Device> devices{
                {"auto", Device::automatic}, {"cuda", Device::cuda}, {"cpu", Device::cpu}};
            const auto found = devices.find(lower_case(text));
            if (found == devices.end()) {
              throw UsageError("--device is '{}'; expected auto, cuda or cpu.", text);
            }
            to.device = found->second;
          });
  }

  void edits(const char* help) {
    value("--edits", "FILE", help, [&to = to_](const std::string& name) { to.edits = name; });
  }

  void output(const char* help, bool required = true) {
    const auto take = [&to = to_](const std::string& name) { to.output = name; };
    app_.add_option_function<std::string>("-o,--output", take, help)
        ->type_name("FILE")
        ->required(required);
    app_.add_flag_callback(
        "--overwrite", [&to = to_] { to.existing = Existing::replace; },
        "Replaces the output if it exists");
  }

  void flag(const char* name, bool& target, const char* help) { app_.add_flag(name, target, help); }

 private:
  CLI::App& app_;
  Arguments& to_;
};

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
  options.value("--truth", "FILE", "Writes the true labels to this UVFlag file, not as flags",
                [&](const std::string& name) { to.truth = name; });
}

void declare_commands(CLI::App& app, Arguments& to) {
  const auto command = [&](Command which, const char* name, const char* help) {
    CLI::App& sub = *app.add_subcommand(name, help)->group("Commands");
    sub.callback([&to, which] { to.command = which; });
    return Options(sub, to);
  };
  const auto processing = [](Options options,
                             const char* edits =
                                 "Labels painted in the window, which override the flaggers") {
    options.files("Observations; with none, the built-in one");
    options.pipeline();
    options.edits(edits);
    options.selection();
    return options;
  };
  processing({app, to}, "Where to keep painted labels, if not beside the file");

  Options info = command(Command::info, "info", "Say what files hold");
  info.files("Observations", true);
  info.flag("--json", to.json, "Prints JSON: an object for one file, a list for several");
  info.flag("--flags", to.flags, "Adds the flagged share, which takes a read of the whole file");

  Options exporting = processing(
      command(Command::export_dataset, "export", "Run the pipeline and write a dataset"));
  exporting.output("The dataset to write");
  exporting.value("--format", "hdf5", "The dataset's format", [](const std::string& text) {
    if (lower_case(text) != "hdf5") throw UsageError("--format is '{}'; expected hdf5.", text);
  });

  Options render = processing(
      command(Command::render, "render", "Draw a waterfall and its channels, without a display"));
  render.output("The PNG file to write");
  render.number("--width", to.picture.cols, 400, 8192, "In pixels");
  render.number("--height", to.picture.rows, 300, 8192, "In pixels");
  render.value("--shrink", "max|mean",
               "How samples that share a pixel are shown (max, or mean for few bits)",
               [&to](const std::string& text) {
                 const std::string word = lower_case(text);
                 if (word != "max" && word != "mean")
                   throw UsageError("--shrink is '{}'; expected max or mean.", text);
                 to.shrinking = word == "max" ? Shrinking::maximum : Shrinking::mean;
               });

  Options flag =
      processing(command(Command::flag, "flag", "Run the flaggers, and save or score their flags"));
  flag.output("The UVFlag file to write, or for a plain array the .npy file", false);
  flag.flag("--in-place", to.in_place,
            "Updates the flags of UVH5 files or Measurement Sets, and keeps the old ones");
  flag.flag("--restore", to.restore, "Undoes the last --in-place");
  flag.flag("--score", to.score, "Compares what the flaggers find with the true labels");
  flag.flag("--json", to.json, "Prints JSON");

  declare_simulate(command(Command::simulate, "simulate", "Write an observation with known RFI"),
                   to);

  Options stages = command(Command::stages, "stages", "List the stages and their keys");
  stages.flag("--json", to.json, "Prints JSON");
  stages.flag("--markdown", to.markdown, "Prints the manual's page");
}

/// Otherwise a misspelt command would be taken for a missing file.
void refuse_unknown_command(const CLI::App& app, const std::string& word) {
  std::vector<std::string> names;
  for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
  if (word.starts_with('-') || word.find_first_of("./") != std::string::npos) return;
  if (std::ranges::count(names, word) > 0 || std::filesystem::exists(word)) return;
  throw UsageError("There is no command or file '{}'; {}", word, suggest(word, names));
}

}  // namespace

Pipeline Arguments::load_pipeline() const {
  const char* usual = input.format.cube ? "cube" : "default";
  Pipeline loaded =
      rfiscope::load_pipeline(pipeline.value_or(command == Command::flag ? "flag" : usual));
  try {
    for (const std::string& setting : settings) apply_setting(loaded, setting);
  } catch (const Error& problem) {
    throw UsageError("{}", problem.what());
  }
  return loaded;
}

void Arguments::require_distinct_output() const {
  require_distinct(output, std::vector<Path>{pipeline.value_or(""), edits.value_or("")});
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
  const auto& [dataset, label_dataset, axes, column, cube] = arguments.input.format;
  if (dataset.empty() && !label_dataset.empty()) {
    throw UsageError("--label-dataset needs --dataset, to name the array that it labels.");
  }
  if ((cube || !(dataset + axes + column).empty()) && arguments.input.files.empty()) {
    throw UsageError("--dataset, --axes, --cube and --column need a file to read.");
  }
  const Filter typed_correctly(arguments.input.selection);
  return arguments;
}

}  // namespace rfiscope
