// What the commands share on the terminal: exit statuses, warnings and progress.

#pragma once

#include <chrono>
#include <functional>
#include <string>

#include "app/arguments.h"
#include "workflows/inference.h"

namespace rfiscope {

/// Parses the command line and runs `command`. An exception becomes a message and an exit status.
int run_program(int argc, char** argv, const std::function<void(const Arguments&)>& command);

void warn(const std::string& sentence);

/// Makes the back end that --device names. With `auto`, a small job takes the CPU, and a GPU that
/// cannot be used gives a warning.
std::unique_ptr<Backend> start_backend(const Arguments& arguments, const Demand& demand);

/// Opens the files with a progress line, and prints their warnings.
Observation open_observation(const Input& input);

/// Loads the painted labels, and tells the user about those that --edits did not name.
Edits open_edits(const Arguments& arguments, const Observation& observation);

/// Loads the network that --model names. Throws an Error if nothing gives its pipeline.
NetworkUse load_model(const Arguments& arguments);

void print_score(const Score& score);

/// Shows a long job's progress on a terminal, and makes Ctrl-C unwind the job so that it cleans up.
class ProgressLine {
 public:
  explicit ProgressLine(std::string activity);
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  void operator()(double share);

 private:
  std::string activity_;
  std::chrono::steady_clock::time_point due_;
  bool shown_ = false;
};

/// Runs `job(progress)` under a ProgressLine, and returns its result once the line is cleared.
auto with_progress(std::string activity, const auto& job) {
  ProgressLine line(std::move(activity));
  return job(std::ref(line));
}

}  // namespace rfiscope
