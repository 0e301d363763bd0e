// For libFuzzer. RFISCOPE_FUZZ_TARGET names the parser. Whatever it is given, it must either throw
// an Error, or give what the next step can use and what saving and loading leave unchanged.

#include <lzf.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zip.h>

#include <cstdlib>
#include <fstream>

#include "catalogue/transmitters.h"
#include "config/pipeline_file.h"
#include "config/sam_rfi_config.h"
#include "config/setting.h"
#include "core/text.h"
#include "dataset/torch_file.h"
#include "engine/memory_plan.h"
#include "flags/edits_file.h"
#include "formats/simulator/simulation_file.h"
#include "observation/selection/filter.h"
#include "observation/waterfall_stream.h"
#include "storage/lzf.h"
#include "workflows/split.h"

namespace rfiscope::test {
namespace {

constexpr std::int64_t kFewSamples = 1 << 12;

void require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(promise);
}

Path new_file_in_memory() {
  return fmt::format("/proc/self/fd/{}", memfd_create("input", 0));
}

/// One file in memory, which each call rewrites.
Path file_of(const std::string& bytes) {
  static const Path path = new_file_in_memory();
  std::ofstream(path, std::ios::binary) << bytes;
  return path;
}

std::unique_ptr<Reader> small_simulation() {
  return std::make_unique<Simulator>(Simulation{.antennas = 3, .channels = 12, .times = 10});
}

void read_some(const Input& input) {
  Observation observation(input);
  for (const WaterfallGroup* group : {&observation.groups().front(), &observation.groups().back()})
    read_group(observation, group->part({}, group->shape_within(kFewSamples)), group->images() - 1);
}

void pipeline(const std::string& text) {
  static const Pipeline usual = load_pipeline("default");
  Pipeline parsed = usual;
  if (text.starts_with('=')) {
    apply_setting(parsed, text.substr(1));
  } else {
    parsed = parse_pipeline(text, "input");
  }
  bool same = false;
  try {
    same = parse_pipeline(to_yaml(parsed), "saved") == parsed;
  } catch (const Error& problem) {
    fmt::print(stderr, "{}\n", problem.what());
  }
  require(same, "a saved pipeline loads unchanged");
  with_processing(text.find("processing") != std::string::npos ? text : "", "input", parsed);
  plan_waterfall(parsed, {{12, 10}, 1, true}, {12, 10});
}

/// Returns a small UVH5 file, which is in memory too.
Path simulated_file() {
  static const Path observed = [] {
    const Path path = std::filesystem::temp_directory_path() / fmt::format("fuzz{}.uvh5", getpid());
    write_simulation({.antennas = 3, .channels = 12, .times = 10}, path, {}, IfExists::replace,
                     ignore_progress);
    const Path copy = new_file_in_memory();
    std::ofstream(copy, std::ios::binary) << std::ifstream(path, std::ios::binary).rdbuf();
    std::filesystem::remove(path);
    return copy;
  }();
  return observed;
}

/// A line for each option, whose first letter says which.
void selection(const std::string& text) {
  Input input{{simulated_file()}};
  for (const std::string& line : split(text, '\n')) {
    if (line.empty()) continue;
    const std::string value = line.substr(1);
    if (line[0] == 'm') parse_memory(value);
    if (line[0] == 's') Splitting{Splitting::parse_shares(value)}.apportion(1000);
    if (line[0] >= '0' && line[0] - '0' < std::ssize(kSelectionOptions))
      input.selection.*kSelectionOptions.at(line[0] - '0').text = value;
  }
  const Filter quick_to_refuse(input.selection);
  read_some(input);
}

/// CFITSIO 4.2 aborts on a column's name that is unquoted and fills its card. The commands turn
/// that into a message, but it would end the fuzzing.
bool crashes_cfitsio(std::string_view bytes) {
  constexpr std::size_t kCard = 80;
  constexpr std::size_t kValue = 70;
  for (; bytes.size() >= kCard; bytes.remove_prefix(kCard)) {
    const std::string_view value = bytes.substr(kCard - kValue, kValue);
    if (bytes.starts_with("TTYPE") && value.find(' ') == std::string_view::npos) return true;
  }
  return false;
}

void observation(const std::string& bytes) {
  if (crashes_cfitsio(bytes)) return;
  read_some({.files = {file_of(bytes)}, .memory = 100 * kMegabyte});
}

/// The input is the pickle, since libzip's checksum would turn nearly every other change away.
void tensor(const std::string& pickle) {
  const std::string elements(96, '\1');
  zip_source_t* memory = zip_source_buffer_create(nullptr, 0, 0, nullptr);
  zip_source_keep(memory);
  zip_t* zip = zip_open_from_source(memory, ZIP_TRUNCATE, nullptr);
  for (const auto& [name, bytes] : {std::pair("a/data.pkl", &pickle), {"a/data/0", &elements}}) {
    const zip_int64_t entry =
        zip_file_add(zip, name, zip_source_buffer(zip, bytes->data(), bytes->size(), 0), 0);
    zip_set_file_compression(zip, entry, ZIP_CM_STORE, 0);
  }
  zip_close(zip);
  std::string archive(pickle.size() + 1024, '\0');
  zip_source_open(memory);
  archive.resize(zip_source_read(memory, archive.data(), archive.size()));
  zip_source_free(memory);

  const std::unique_ptr<Rows> rows =
      open_tensor(file_of(archive), std::array{std::string("labels")});
  if (rows && rows->shape().front() > 0) rows->floats(rows->shape().front() - 1);
}

void edits(const std::string& text) {
  static const Observation observed(small_simulation());
  std::vector<std::string> warnings;
  const Edits parsed = load_edits(file_of(text), observed, warnings);
  bool same = false;
  try {
    same = load_edits(file_of(to_yaml(parsed)), observed, warnings) == parsed;
  } catch (const Error& problem) {
    fmt::print(stderr, "{}\n", problem.what());
  }
  require(same, "saved edits load unchanged");
  const WaterfallGroup& group = observed.groups().at(1);
  std::vector<MaskBits> masks(group.layout().samples());
  std::vector<LabelInfo> notes(masks.size());
  paint(parsed, *observed.file_names(), group, 0, masks.data(), notes.data());
}

void bands(const std::string& text) {
  static const Axis hertz = small_simulation()->catalogue().bands.front().frequencies_hz;
  const auto table = load_transmitters(file_of(text));
  for (const Transmitter& transmitter : *table) {
    const Span channels = transmitter.channels_in(hertz);
    require(channels.first >= 0 && channels.end() <= hertz.size(), "a band lies on its axis");
  }
}

void calibration(const std::string& bytes) {
  if (crashes_cfitsio(bytes)) return;
  read_some({.files = {simulated_file()}, .labels = {file_of(bytes)}, .memory = 100 * kMegabyte});
}

void lzf(const std::string& packed) {
  std::vector<std::byte> theirs(1 << 16);
  if (packed.empty()) return;
  const unsigned length =
      lzf_decompress(packed.data(), packed.size(), theirs.data(), theirs.size());
  theirs.resize(length > 0 ? length : 100);
  std::vector<std::byte> ours(theirs.size());
  const bool expanded = expand_lzf(std::as_bytes(std::span(packed)), ours);
  require(length > 0 ? expanded && ours == theirs : !expanded, "liblzf agrees");
}

}  // namespace
}  // namespace rfiscope::test

// After a bad NAXIS2, CFITSIO asks calloc for an arbitrary amount, and copes with a refusal. Such a
// request by our own code, through `new`, still fails the run.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" const char* __asan_default_options() {
  return "allocator_may_return_null=1";
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t count) {
  using namespace rfiscope::test;
  static const std::map<std::string, void (*)(const std::string&)> targets{{"pipeline", pipeline},
                                                                           {"selection", selection},
                                                                           {"sigproc", observation},
                                                                           {"npy", observation},
                                                                           {"pt", tensor},
                                                                           {"edits", edits},
                                                                           {"bands", bands},
                                                                           {"npz", observation},
                                                                           {"fits", observation},
                                                                           {"calfits", calibration},
                                                                           {"lzf", lzf}};
  static const char* const name = std::getenv("RFISCOPE_FUZZ_TARGET");
  try {
    targets.at(name != nullptr ? name : "")({bytes, count});
  } catch (const rfiscope::Error&) {  // NOLINT(bugprone-empty-catch)
  }
  return 0;
}
