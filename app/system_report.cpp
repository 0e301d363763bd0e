#include "app/system_report.h"

#include <fmt/ranges.h>
#include <gnu/libc-version.h>
#include <sys/utsname.h>

#include <fstream>
#include <regex>

#include "app/gui_program.h"
#include "app/json.h"
#include "core/resources.h"
#include "core/text.h"
#include "core/threads.h"
#include "cpu/cpu_backend.h"
#include "cuda/gpus.h"
#include "formats/library_versions.h"
#include "storage/hdf5/filters.h"

namespace rfiscope {
namespace {

Json text_or_null(const std::string& text) {
  return text.empty() ? Json() : Json(text);
}

/// Returns the pattern's first group in the first line of the file that has it.
Json found_in(const char* file, const char* pattern) {
  std::ifstream lines(file);
  const std::regex wanted(pattern);
  std::smatch match;
  for (std::string line; std::getline(lines, line);) {
    if (std::regex_search(line, match, wanted)) return match.str(1);
  }
  return {};
}

void add_machine(Json& report) {
  utsname kernel{};
  uname(&kernel);
  report["system"] = found_in("/etc/os-release", R"re(^PRETTY_NAME="?([^"]*))re");
  report["kernel"] = fmt::format("{} {} {}", kernel.sysname, kernel.release, kernel.machine);
  report["glibc"] = gnu_get_libc_version();
  report["cpu"] = found_in("/proc/cpuinfo", R"(^model name\s*: (.*))");
  report["instruction_set"] = cpu_instruction_sets().front();
  report["threads"] = thread_count();
  const std::optional<int> quota = processor_quota();
  report["cpu_quota"] = quota ? Json(*quota) : Json();
}

void add_gpus(Json& report) {
  const CudaSetup cuda = describe_cuda();
  report["cuda"] = text_or_null(cuda.built_with);
  report["cuda_architectures"] = text_or_null(cuda.built_for);
  report["driver"] = found_in("/proc/driver/nvidia/version", R"(^NVRM.* (\d+\.[\d.]+) )");
  report["driver_cuda"] = text_or_null(cuda.driver_supports);
  report["gpus"] = Json::array();
  for (const GpuDescription& gpu : cuda.gpus)
    report["gpus"].push_back(fmt::format("{} (compute capability {}, {})", gpu.name,
                                         gpu.compute_capability,
                                         size_in_words(static_cast<double>(gpu.memory_bytes))));
  const std::optional<GpuObstacle> no_cufft = cufft_obstacle();
  report["cufft"] = cuda.gpus.empty() ? Json() : Json(no_cufft ? no_cufft->cause : "found");
  const std::optional<GpuObstacle> obstacle = gpu_obstacle();
  report["back_end"] = obstacle ? "CPU, since " + obstacle->cause : "CUDA";
}

void add_display(Json& report) {
  for (const char* key : {"qt", "display", "opengl", "display_path"}) report[key] = nullptr;
  for (const std::string& line : split(ask_gui_program_about_display(), '\n')) {
    // A display's driver may print lines of its own.
    if (const Json finding = Json::parse(line, nullptr, false); finding.is_object())
      report.update(finding);
  }
}

std::string in_words(const Json& value) {
  if (value.empty()) return "none";
  if (value.is_array())
    return fmt::to_string(fmt::join(value.get<std::vector<std::string>>(), ", "));
  return value.is_string() ? value.get<std::string>() : value.dump();
}

}  // namespace

void print_system_report(bool as_json) {
  Json report{{"rfiscope", program_version()},
              {"program", std::filesystem::read_symlink("/proc/self/exe").string()},
              {"compiler", __VERSION__}};
  add_machine(report);
  add_gpus(report);
  add_display(report);
  for (const auto& [library, version] : library_versions()) report[library] = version;
  report["hdf5_filters"] = hdf5::filter_names(true);
  report["hdf5_filters_missing"] = hdf5::filter_names(false);

  if (as_json) return print_json(report);
  for (const auto& [key, value] : report.items()) fmt::print("{:<21} {}\n", key, in_words(value));
}

}  // namespace rfiscope
