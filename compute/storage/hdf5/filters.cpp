#include "storage/hdf5/filters.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <lzf.h>

#include <cerrno>
#include <climits>
#include <filesystem>
#include <map>
#include <vector>

#include "storage/hdf5/node.h"

namespace rfiscope::hdf5 {
namespace {

/// Returns the result's length, or 0 if it fails, as it does for data that will not shrink.
std::size_t lzf_filter(unsigned flags, std::size_t parameter_count, const unsigned* parameters,
                       std::size_t length, std::size_t* capacity, void** buffer) {
  const bool decoding = (flags & H5Z_FLAG_REVERSE) != 0;
  // h5py's third parameter is the chunk's size. Without it, double the buffer until the data fit.
  std::size_t room = length;
  if (decoding) room = parameter_count > 2 && parameters[2] > 0 ? parameters[2] : 4 * length;
  for (; room <= UINT_MAX; room *= 2) {
    void* result = H5allocate_memory(room, false);
    if (result == nullptr) return 0;
    errno = 0;
    const unsigned made = (decoding ? lzf_decompress : lzf_compress)(*buffer, length, result, room);
    if (made > 0) {
      H5free_memory(*buffer);
      *buffer = result;
      *capacity = room;
      return made;
    }
    const bool too_small = decoding && errno == E2BIG;
    H5free_memory(result);
    if (!too_small) return 0;
  }
  return 0;
}

/// Whether the installed plug-in compresses at all with these options.
bool shrinks_zeros(H5Z_filter_t filter, const std::vector<unsigned>& options) {
  const std::vector<int> zeros(4096);
  const hsize_t count = zeros.size();
  const Handle in_memory(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_fapl_core(in_memory, 1 << 16, false);
  const Handle file(H5Fcreate("/dev/null/trial", H5F_ACC_TRUNC, H5P_DEFAULT, in_memory));
  const Handle creation(H5Pcreate(H5P_DATASET_CREATE));
  H5Pset_chunk(creation, 1, &count);
  H5Pset_filter(creation, filter, H5Z_FLAG_OPTIONAL, options.size(), options.data());
  const Handle space(H5Screate_simple(1, &count, nullptr));
  const Handle dataset(
      H5Dcreate2(file, "zeros", H5T_NATIVE_INT, space, H5P_DEFAULT, creation, H5P_DEFAULT));
  return H5Dwrite(dataset, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, zeros.data()) >= 0 &&
         H5Dflush(dataset) >= 0 && H5Dget_storage_size(dataset) < count;
}

/// Returns the plug-in's name if the data need zstd and it was built without. Such a bitshuffle
/// returns garbage rather than an error.
const char* plug_in_without_zstd(H5Z_filter_t filter, const FilterSettings& settings) {
  if (filter == 32008 && settings[4] == 3) {
    static const bool has_it = shrinks_zeros(filter, {0, 3, 1});
    if (!has_it) return "bitshuffle";
  } else if (filter == 32001 && settings[6] == 5) {
    static const bool has_it = shrinks_zeros(filter, {0, 0, 0, 0, 5, 1, 5});
    if (!has_it) return "Blosc";
  }
  return nullptr;
}

struct KnownFilter {
  const char* name;
  const char* debian_package = nullptr;
};

const std::map<H5Z_filter_t, KnownFilter>& known_filters() {
  static const std::map<H5Z_filter_t, KnownFilter> known{
      {H5Z_FILTER_DEFLATE, {"gzip"}},
      {H5Z_FILTER_SZIP, {"szip"}},
      {307, {"bzip2", "hdf5-filter-plugin"}},
      {kLzfFilter, {"LZF"}},
      {32001, {"Blosc", "hdf5-filter-plugin-blosc-serial"}},
      {32004, {"LZ4", "hdf5-filter-plugin"}},
      {32008, {"bitshuffle", "bitshuffle"}},
      {32013, {"ZFP", "hdf5-filter-plugin-zfp-serial"}},
      {32015, {"zstd"}},
      {32026, {"Blosc2"}}};
  return known;
}

std::filesystem::path directory_of_hdf5() {
  Dl_info library{};
  dladdr(dlsym(RTLD_NEXT, "H5open"), &library);
  return std::filesystem::path(library.dli_fname != nullptr ? library.dli_fname : "").parent_path();
}

std::string describe_missing_filter(H5Z_filter_t filter) {
  constexpr const char* kAdvice =
      "point HDF5_PLUGIN_PATH at its plug-in (PyPI's hdf5plugin has many)";
  const auto found = known_filters().find(filter);
  if (found == known_filters().end()) return fmt::format("the HDF5 filter {}; {}", filter, kAdvice);
  const auto [name, package] = found->second;
  // Debian's plug-ins serve only Debian's own HDF5.
  const bool is_debians =
      package != nullptr && directory_of_hdf5().string().ends_with("-linux-gnu");
  return fmt::format("the HDF5 filter {} ({}); {}", name, filter,
                     is_debians ? fmt::format("install Debian's package {}", package) : kAdvice);
}

}  // namespace

void prepare_filters() {
  static const H5Z_class2_t filter{H5Z_CLASS_T_VERS, kLzfFilter, 1,         1, "lzf",
                                   nullptr,          nullptr,    lzf_filter};
  H5Zregister(&filter);
  const std::filesystem::path plug_ins = directory_of_hdf5() / "hdf5/plugin";
  if (std::error_code missing;
      std::getenv("HDF5_PLUGIN_PATH") == nullptr && exists(plug_ins, missing))
    H5PLreplace(plug_ins.c_str(), 0);  // The first path is where the library was built for.
}

std::vector<std::string> filter_names(bool available) {
  prepare_library();
  std::vector<std::string> names;
  for (const auto& [filter, known] : known_filters()) {
    if ((H5Zfilter_avail(filter) > 0) == available) names.emplace_back(known.name);
  }
  return names;
}

std::optional<std::string> missing_filter_advice(H5Z_filter_t filter,
                                                 const FilterSettings& settings) {
  if (H5Zfilter_avail(filter) <= 0) return describe_missing_filter(filter);
  const char* plug_in = plug_in_without_zstd(filter, settings);
  if (plug_in == nullptr) return std::nullopt;
  return fmt::format(
      "zstd, which the installed {} plug-in lacks; point HDF5_PLUGIN_PATH at PyPI's hdf5plugin",
      plug_in);
}

}  // namespace rfiscope::hdf5
