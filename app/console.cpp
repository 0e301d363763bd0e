#include "app/console.h"

#include <fmt/ranges.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "core/crash_context.h"
#include "core/error.h"
#include "core/threads.h"
#include "flags/sidecars.h"

namespace rfiscope {
namespace {

using namespace std::chrono_literals;

constexpr std::array kStopSignals{SIGINT, SIGTERM, SIGHUP};

volatile std::sig_atomic_t stop_signal = 0;  // NOLINT(*-global-variables)

/// Raises the limit: a night can have thousands of files, and each Measurement Set is dozens.
void allow_many_open_files() {
  rlimit files{};
  if (getrlimit(RLIMIT_NOFILE, &files) != 0) return;
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
}

/// Prints to stderr. Control characters are replaced, since the text may quote an untrusted file.
void say(std::string sentence) {
  std::ranges::replace_if(sentence, [](unsigned char c) { return c < ' ' || c == 0x7F; }, '?');
  fmt::print(stderr, "rfiscope: {}\n", sentence);
}

int fail(const char* sentence, int status) {
  say(sentence);
  return status;
}

}  // namespace

int run_program(int argc, char** argv, const std::function<void(const Arguments&)>& command) {
  std::signal(SIGXFSZ, SIG_IGN);  // A write beyond a quota then fails like any other.
  allow_many_open_files();
  // A network's process inherits this, since PyTorch knows nothing of the quota.
  if (processor_quota()) setenv("OMP_NUM_THREADS", std::to_string(thread_count()).c_str(), 0);
  CrashContext::explain_crashes();
  try {
    if (const auto arguments = parse_arguments(argc, argv)) command(*arguments);
    return std::fflush(stdout) == 0 ? 0 : fail("Cannot write to the standard output.", 1);
  } catch (const Cancelled& cancelled) {
    fail(cancelled.what(), 1);
    // Ending by the signal lets a shell loop stop too.
    std::signal(stop_signal, SIG_DFL);
    std::raise(stop_signal);
    return 1;
  } catch (const UsageError& problem) {
    return fail(problem.what(), 2);
  } catch (const std::bad_alloc&) {
    return fail("There is not enough memory; select less data.", 1);
  } catch (const std::exception& problem) {
    return fail(problem.what(), 1);
  }
}

void warn(const std::string& sentence) {
  say("warning: " + sentence);
}

std::unique_ptr<Backend> start_backend(const Arguments& arguments, const Demand& demand) {
  const auto [device, warning] = choose_device(arguments.device, demand, arguments.gpu);
  if (warning) warn(*warning);
  return make_backend(device, arguments.gpu);
}

Edits open_edits(const Arguments& arguments, const Observation& observation) {
  std::vector<std::string> warnings;
  FoundEdits found = find_edits(observation, arguments.edits, warnings);
  if (!arguments.output.empty()) require_distinct(arguments.output, found.files);
  for (const std::string& warning : warnings) warn(warning);
  if (!found.edits.empty() && (!arguments.edits || found.files.size() > 1))
    say(describe_use(found) + "; --no-edits leaves them out.");
  return std::move(found.edits);
}

Observation open_observation(const Input& input) {
  Observation observation = with_progress(
      "Opening", [&](const Progress& progress) { return Observation(input, progress); });
  for (const std::string& warning : observation.warnings()) warn(warning);
  return observation;
}

NetworkUse load_model(const Arguments& arguments) {
  const Network network = with_progress("Loading the model", [&](const Progress& progress) {
    return Network::load({arguments.python, arguments.device}, *arguments.model, progress);
  });
  if (!network.pipeline() && !arguments.pipeline)
    throw UsageError(
        "{} holds no pipeline; give the one that it was trained with, with --pipeline.",
        network.name());
  return NetworkUse::with_threshold(network, arguments.threshold);
}

void print_score(const Score& score) {
  fmt::print("{}\n", fmt::join(score.figures(), ", "));
  if (const auto recalls = score.recalls(); !recalls.empty())
    fmt::print("recall by strength: {}\n", fmt::join(recalls, ", "));
}

ProgressLine::ProgressLine(std::string activity)
    : activity_(std::move(activity)), due_(std::chrono::steady_clock::now() + 500ms) {
  for (const int signal : kStopSignals) {
    // A signal that is being ignored, as under nohup, stays ignored.
    if (std::signal(signal, [](int number) { stop_signal = number; }) == SIG_IGN) {
      std::signal(signal, SIG_IGN);
    }
  }
}

ProgressLine::~ProgressLine() {
  if (shown_) std::fputs("\r\033[K", stderr);
}

void ProgressLine::operator()(double share) {
  if (stop_signal != 0) throw Cancelled();
  const auto now = std::chrono::steady_clock::now();
  if (now < due_ || isatty(STDERR_FILENO) == 0) return;
  fmt::print(stderr, "\r{} {:.0f}%", activity_, 100 * share);
  shown_ = true;
  due_ = now + 100ms;
}

}  // namespace rfiscope
