#include "formats/formats.h"

#include <zlib.h>

#include <cmath>

#include "core/crash_context.h"
#include "core/text.h"
#include "formats/fits/fits_file.h"
#include "formats/readers.h"
#include "storage/hdf5/node.h"

namespace rfiscope {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;

std::unique_ptr<Reader> open_hdf5(const Path& path, const FormatOptions& options) {
  const auto file = hdf5::Node::open_file(path);
  if (options.dataset.empty()) {
    if (file.has("Header/type") && file.has("Header/mode")) return open_uvflag(file);
    if (file.has("Header") && file.has("Data/visdata")) return open_uvh5(file);
    if (file.has("Header/jones_array") && file.has("Data/flags")) return open_calh5(file);
    if (file.attribute_text("CLASS") == "FILTERBANK") return open_breakthrough_listen(file);
  }
  return open_plain_hdf5(file, options);
}

constexpr std::string_view kFitsMagic = "SIMPLE  =";

bool is_picture(const FitsFile& fits) {
  return fits.number("NAXIS") == 2 && fits.number("NAXIS1") > 0 && fits.number("NAXIS2") > 0;
}

std::unique_ptr<Reader> open_fits(const RawFile& file) {
  FitsFile fits(file.name());
  if (fits.text("FITSTYPE").starts_with("PSRFITS")) return open_psrfits(file, std::move(fits));
  if (!fits.text("CALTYPE").empty()) return open_calfits(std::move(fits));
  if (is_picture(fits)) return open_dynamic_spectrum(std::move(fits));
  if (fits.text("GROUPS") == "T" || fits.go_to_table("AIPS UV"))
    return open_uvfits(file, std::move(fits));
  throw Error(
      "{} is FITS of another kind, such as an image or FITS-IDI; expected UVFITS, PSRFITS, calfits "
      "or a dynamic spectrum.",
      file.name());
}

/// e-Callisto's archive serves its files like this. CFITSIO expands them in memory at each read.
bool is_small_gzipped_fits(const Path& path) {
  constexpr int kMostBytes = 32 << 20;
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rb"), gzclose);
  std::string start(kFitsMagic.size(), '\0');
  char beyond = 0;
  return file && gzread(file.get(), start.data(), start.size()) > 0 && start == kFitsMagic &&
         gzseek(file.get(), kMostBytes, SEEK_SET) >= 0 && gzread(file.get(), &beyond, 1) <= 0;
}

std::unique_ptr<Reader> open_by_content(const Path& path, const FormatOptions& options) {
  std::error_code unreadable;
  if (fs::is_directory(path, unreadable)) return open_measurement_set(path, options.column);
  require_readable(path);
  if (!fs::is_regular_file(path)) {
    throw Error("{} is a pipe or a device; expected a file.", path.string());
  }
  const auto file = std::make_shared<const RawFile>(path);
  const std::string start = file->read(0, std::min<std::int64_t>(file->size(), 262));
  const auto has = [&](std::size_t at, std::string_view magic) {
    return start.size() >= at && std::string_view(start).substr(at).starts_with(magic);
  };
  if (has(0, "\x93NUMPY")) return open_npy(path, options);
  if (has(0, "PK\x03\x04")) return open_npz(path, options);
  if (has(4, "HEADER_START")) return open_sigproc(file, options.is_signed);
  if (has(0, kFitsMagic)) return open_fits(*file);
  if (has(0, "\x1F\x8B") && is_small_gzipped_fits(path)) {
    FitsFile fits(path.string());
    if (is_picture(fits)) return open_dynamic_spectrum(std::move(fits));
  }
  if (hdf5::Node::is_hdf5(path)) return open_hdf5(path, options);
  if (has(0, "\x1F\x8B") || has(0, "BZh") || has(257, "ustar") ||
      has(0,
          "\xFD"
          "7zXZ\0"sv)) {
    throw Error("{} is an archive or is compressed; unpack it first.", path.string());
  }
  throw Error("{} is not UVH5, FITS, UVFlag, a Measurement Set, a filterbank, NumPy or HDF5.",
              path.string());
}

/// Rejects an option that the format ignores, which would mislead the user about what was read.
void refuse_unused(const Catalogue& file, const FormatOptions& options) {
  const auto refuse = [&](const char* option, const char* kind) {
    throw Error("{} is for {}, but the format of {} is {}.", option, kind, file.name, file.format);
  };
  if (!options.column.empty() && file.format != "ms") refuse("--column", "Measurement Sets");
  if (!options.dataset.empty() && file.format != "hdf5" && file.format != "npz")
    refuse("--dataset", "HDF5 and .npz files");
  if (options.is_signed && file.format != "sigproc")
    refuse(*options.is_signed ? "--signed" : "--unsigned", "SIGPROC files");
  if (options.cube && !file.cubes) refuse("--cube", "plain arrays");
}

void refuse_absurd_coordinates(const Catalogue& file) {
  constexpr double kFarthestJd = 1e8;
  const auto plausible = [](double jd) { return std::abs(jd) < kFarthestJd; };
  if (file.times_jd.known() &&
      (!plausible(file.times_jd.front()) || !plausible(file.times_jd.back()))) {
    throw Error("The times of {} run from {:g} to {:g}; expected Julian dates.", file.name,
                file.times_jd.front(), file.times_jd.back());
  }
  for (const Band& band : file.bands) {
    if (!band.frequencies_hz.finite()) {
      throw Error("Window {} of {} has a frequency that is not finite.", band.spw, file.name);
    }
  }
}

}  // namespace

TimeScale time_scale_of(const std::string& file, const std::string& name, double ut1_minus_utc) {
  std::optional<TimeScale> scale = TimeScale::named(name);
  if (!scale)
    throw Error("The times of {} are in {}; expected UTC, TAI, TT or UT1.", file, printable(name));
  if (scale->kind == TimeScale::Kind::ut1 && std::abs(ut1_minus_utc) < 1)
    scale->ut1_minus_utc = static_cast<float>(ut1_minus_utc);
  return *scale;
}

Error no_flags_by_channel(const std::string& calibration_file) {
  return Error("{} is a calibration of whole bands, so it has no flags for single channels.",
               calibration_file);
}

std::unique_ptr<Reader> open_reader(const Path& path, const FormatOptions& options) {
  const CrashContext crash_context(path.string());
  std::unique_ptr<Reader> reader = open_by_content(path, options);
  refuse_unused(reader->catalogue(), options);
  refuse_absurd_coordinates(reader->catalogue());
  return reader;
}

}  // namespace rfiscope
