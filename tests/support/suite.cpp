#include "support/suite.h"

#include <QProcess>

#include <filesystem>
#include <map>

#include "core/error.h"

namespace rfiscope::test {
namespace {

constexpr int kSkipped = 77;

struct Entry {
  Needs needs;
  std::function<QObject*()> make;
};

std::map<QString, Entry>& suites() {
  static std::map<QString, Entry> all;
  return all;
}

/// Whether the CUDA back end is built in and NVIDIA's driver is there, natively or under WSL.
bool cuda_should_work() {
#ifdef RFISCOPE_CUDA
  return std::filesystem::exists("/dev/nvidiactl") ||
         std::filesystem::exists("/usr/lib/wsl/lib/libcuda.so.1");
#else
  return false;
#endif
}

/// Removes the variables with which compute-sanitizer injects itself. The network's Python process
/// hangs if it inherits them. Call this only after this process has started CUDA.
void keep_sanitizer_from_children() {
  for (const QString& variable : QProcess::systemEnvironment()) {
    if (variable.contains("INJECTION") || variable.contains("InjectionTarget"))
      qunsetenv(qPrintable(variable.section('=', 0, 0)));
  }
}

bool has_pytorch() {
  return QProcess::execute(qEnvironmentVariable("RFISCOPE_PYTHON", "python3"),
                           {"-c", "import importlib.util as u; exit(not u.find_spec('torch'))"}) ==
         0;
}

}  // namespace

bool register_suite(const char* name, Needs needs, std::function<QObject*()> make) {
  return suites().emplace(name, Entry{needs, std::move(make)}).second;
}

Device device() {
  return qEnvironmentVariable("RFISCOPE_TEST_DEVICE") == "cuda" ? Device::cuda : Device::cpu;
}

Backend& backend() {
  static const std::unique_ptr<Backend> shared = make_backend(device());
  return *shared;
}

std::string data_path(const std::string& name) {
  return qEnvironmentVariable("RFISCOPE_TEST_DATA", RFISCOPE_SOURCE_DATA).toStdString() + "/" +
         name;
}

int run_suites(QStringList arguments) {
  try {
    backend();
  } catch (const Error& problem) {
    const bool failed = device() != Device::cuda || cuda_should_work();
    fmt::print("{}: {}\n", failed ? "Failed" : "Skipped", problem.what());
    return failed ? 1 : kSkipped;
  }
  keep_sanitizer_from_children();
  const bool named = arguments.size() > 1 && !arguments[1].startsWith('-');
  const QString only = named ? arguments.takeAt(1) : QString();
  if (named && !suites().contains(only)) {
    fmt::print("There is no suite '{}'.\n", only.toStdString());
    return 1;
  }
  int failures = 0;
  for (const auto& [name, entry] : suites()) {
    if (named ? name != only : entry.needs == Needs::nothing && device() != Device::cpu) continue;
    if (entry.needs == Needs::pytorch && !has_pytorch()) {
      fmt::print("Skipped {}: there is no PyTorch.\n", name.toStdString());
      if (named) return kSkipped;
      continue;
    }
    const std::unique_ptr<QObject> suite(entry.make());
    failures += QTest::qExec(suite.get(), arguments);
  }
  return failures > 0 ? 1 : 0;
}

}  // namespace rfiscope::test
