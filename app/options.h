// Declares options to CLI11, and stores their checked values in Arguments.

#pragma once

#include <CLI/CLI.hpp>
#include <fmt/ranges.h>

#include "app/arguments.h"
#include "config/pipeline_file.h"
#include "config/setting.h"
#include "core/error.h"
#include "core/resources.h"
#include "core/text.h"
#include "observation/selection/filter.h"

namespace rfiscope {

using Take = std::function<void(const std::string&)>;

inline std::int64_t whole_number(const std::string& option, const std::string& text,
                                 std::int64_t least, std::int64_t most) {
  const std::optional<std::int64_t> number = parse_whole(text, most);
  if (!number || *number < least) {
    throw UsageError("{} is '{}'; expected a whole number from {} to {}.", option, text, least,
                     most);
  }
  return *number;
}

inline double real_number(const std::string& option, const std::string& text, Range range) {
  const std::optional<double> number = parse_number(text);
  if (!number || *number < range.low || *number > range.high)
    throw UsageError("{} is '{}'; expected a number from {} to {}.", option, text, range.low,
                     range.high);
  return *number;
}

inline std::size_t index_of(const std::string& option, const std::string& text,
                            const std::vector<std::string>& words) {
  const auto found = std::ranges::find(words, lower_case(text));
  if (found == words.end())
    throw UsageError("{} is '{}'; expected {}.", option, text, list_of(words, "or"));
  return found - words.begin();
}

class Options {
 public:
  Options(CLI::App& app, Arguments& arguments) : app_(app), to_(arguments) {}

  void value(const std::string& name, const char* form, const std::string& help, const Take& take) {
    app_.add_option_function<std::string>(name, take, help)->type_name(form);
  }

  /// Declares an option that may be repeated.
  void values(const std::string& name, const char* form, const std::string& help,
              const Take& take) {
    const auto take_all = [=](const std::vector<std::string>& given) {
      std::ranges::for_each(given, take);
    };
    app_.add_option_function<std::vector<std::string>>(name, take_all, help)
        ->type_name(form)
        ->allow_extra_args(false);
  }

  /// Declares an option that takes all the words up to the next option.
  void several(const char* name, const char* form, const char* help,
               std::vector<std::string>& target) {
    app_.add_option(name, target, help)->type_name(form);
  }

  template <class Integer>
  void number(const std::string& name, Integer& target, std::int64_t least, std::int64_t most,
              const char* help) {
    value(name, "N", fmt::format("{} ({})", help, target), [=, &target](const std::string& text) {
      target = static_cast<Integer>(whole_number(name, text, least, most));
    });
  }

  void real(const std::string& name, double& target, Range range, const char* help) {
    value(name, "X", fmt::format("{} ({})", help, target),
          [=, &target](const std::string& text) { target = real_number(name, text, range); });
  }

  /// `choices` must be in the enumeration's order.
  template <class Enum>
  void choice(const std::string& name, Enum& target, std::span<const char* const> choices,
              const char* help) {
    const std::vector<std::string> words(choices.begin(), choices.end());
    value(name, fmt::format("{}", fmt::join(words, "|")).c_str(), help,
          [=, &target](const std::string& text) {
            target = static_cast<Enum>(index_of(name, text, words));
          });
  }

  void bands() {
    value("--bands", "FILE", "A CSV table of transmitters, in place of the built-in one",
          [&to = to_](const std::string& name) { to.bands = name; });
  }

  void python() {
    value("--python", "PROGRAM",
          "The Python that runs networks ($RFISCOPE_PYTHON, or else python3)",
          [&to = to_](const std::string& name) { to.python = name; });
  }

  void model() {
    value("--model", "FILE", "A network to run: ONNX, a PyTorch exported program, or TorchScript",
          [&to = to_](const std::string& name) { to.model = name; });
    python();
  }

  void needs(std::initializer_list<const char*> names, const char* other) {
    for (const char* name : names) app_.get_option(name)->needs(other);
  }

  void exclude(const char* name, const char* other) { app_.get_option(name)->excludes(other); }

  void paths(const char* name, const char* help) {
    const auto take = [&input = to_.input](const std::vector<std::string>& names) {
      input.files.insert(input.files.end(), names.begin(), names.end());
    };
    app_.add_option_function<std::vector<std::string>>(name, take, help)->type_name("");
  }

  void files(const char* help) {
    Input& input = to_.input;
    paths("FILE", help);
    const auto text = [&](const char* name, const char* form, const char* meaning,
                          std::string& target) {
      app_.add_option(name, target, meaning)->type_name(form)->group("Reading");
    };
    text("--column", "NAME",
         "The column of a Measurement Set (DATA, or else FLOAT_DATA), or two as in corrected-model",
         input.format.column);
    text("--dataset", "PATH", "The array of a plain HDF5 or .npz file", input.format.dataset);
    text("--label-dataset", "PATH", "Its labels, of the same shape", input.format.label_dataset);
    text("--axes", "n,time,channel", "The axes of a plain array, if not (..., channel, time)",
         input.format.axes);
    app_.add_flag("--cube", input.format.cube, "Takes three axes of a plain array as one image")
        ->group("Reading");
    const auto sign = [&](const char* name, bool is_signed, const char* meaning) {
      return app_
          .add_flag_callback(
              name, [&input, is_signed] { input.format.is_signed = is_signed; }, meaning)
          ->group("Reading");
    };
    sign("--signed", true, "Reads a SIGPROC file's integers as signed, whatever its header says")
        ->excludes(sign("--unsigned", false, "Reads them as unsigned"));
    value("--memory", "SIZE", "The most memory to use (2GB)",
          [&to = to_](const std::string& size) { to.input.memory = parse_memory(size); });
    app_.get_option("--memory")->group("Reading");
  }

  void selection() {
    Input& input = to_.input;
    values("--labels", "FILE",
           "A UVFlag, calfits, calh5 or .npy file to take the labels from; may be repeated",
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

  void pipeline_source() {
    value("--pipeline", "FILE|PRESET",
          "A YAML file, a config of SAM-RFI's, a dataset, or the preset " +
              list_of(preset_names(), "or"),
          [&to = to_](const std::string& text) { to.pipeline = text; });
    values("--set", "STAGE.KEY=VALUE", "Changes one key of the pipeline; may be repeated",
           [&to = to_](const std::string& text) { to.settings.push_back(text); });
    flag("--inference", to_.inference, "Leaves out the stages that only training wants");
  }

  void pipeline() {
    pipeline_source();
    choice("--device", to_.device, kDevices,
           "Where to compute; auto takes a GPU, unless the job is small");
  }

  void edits(const char* help) {
    value("--edits", "FILE", help, [&to = to_](const std::string& name) { to.edits = name; });
    flag("--no-edits", to_.input.no_edits, "Leaves out the painted labels beside the files");
    exclude("--no-edits", "--edits");
  }

  void output(const char* help, bool required = true) {
    const auto take = [&to = to_](const std::string& name) { to.output = name; };
    app_.add_option_function<std::string>("-o,--output", take, help)
        ->type_name("FILE")
        ->required(required);
    app_.add_flag_callback(
        "--overwrite", [&to = to_] { to.existing = IfExists::replace; },
        "Replaces the output if it exists");
  }

  void flag(const char* name, bool& target, const char* help) { app_.add_flag(name, target, help); }
  void flag(const char* name, const char* help, const std::function<void()>& take) {
    app_.add_flag_callback(name, take, help);
  }

 private:
  CLI::App& app_;
  Arguments& to_;
};

}  // namespace rfiscope
