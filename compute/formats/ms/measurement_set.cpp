// Reads CASA Measurement Sets.

#include <algorithm>

#include "catalogue/row_index.h"
#include "catalogue/spectrum.h"
#include "catalogue/store_samples.h"
#include "core/text.h"
#include "core/utc.h"
#include "formats/ms/data_column.h"
#include "formats/ms/flags.h"
#include "formats/ms/table_files.h"
#include "formats/ms/tile_reader.h"
#include "formats/readers.h"
#include "storage/parallel_reading.h"

namespace rfiscope {
namespace {

using ms::Table;

constexpr std::int64_t kSamplesAtOnce = 1 << 16;

std::string correlation_name(int code) {
  constexpr std::array kNames{"I",  "Q",  "U",  "V",  "RR", "RL", "LR", "LL", "XX", "XY",
                              "YX", "YY", "RX", "RY", "LX", "LY", "XR", "XL", "YR", "YL"};
  return code >= 1 && code <= std::ssize(kNames) ? kNames.at(code - 1) : fmt::format("P{}", code);
}

/// Reads a column of names from an optional subtable. Empty if the subtable is missing.
std::vector<std::string> names_in(const Table& table, const char* subtable, const char* column) {
  if (!table.has_subtable(subtable)) return {};
  return table.subtable(subtable).column<std::string>(column);
}

/// Reads an optional cell of `length` numbers. Empty if it is missing or has another shape.
std::vector<double> cell_in(const Table& table, const char* column, int row, int length) {
  if (!table.has_column(column) || row >= table.rows() ||
      table.cell_shape(column, row) != Extents{length})
    return {};
  return table.cell<double>(column, row);
}

ms::Cells cells_of(const Band& band, std::span<const Spectrum> run) {
  ms::Cells cells{.all_channels = band.frequencies_hz.size(),
                  .correlations = static_cast<int>(band.pols.size())};
  Span channels;
  for (const Spectrum& spectrum : run) {
    if (cells.rows.empty() || cells.rows.back() != spectrum.row) cells.rows.push_back(spectrum.row);
    channels = cover(channels, spectrum.channels);
  }
  cells.first_channel = channels.first;
  cells.channels = channels.count;
  return cells;
}

class MeasurementSetReader final : public Reader {
 public:
  MeasurementSetReader(const Path& path, const std::string& column)
      : open_(std::make_unique<OpenFiles>(path.string())) {
    catalogue_ = {.name = path.string(), .format = "ms"};
    list_parts();
    read_rows(read_bands(table().column<int>("DATA_DESC_ID")));
    catalogue_.time_scale =
        time_scale_of(catalogue_.name, table().time_reference(), table().number_keyword("UT1UTC"));
    column_.emplace(table(), catalogue_.name, column);
    catalogue_.columns = column_->choices();
    catalogue_.complex = column_->is_complex();
    check_shapes();
    find_weights();
    catalogue_.rows_per_chunk = 1;
    read_names();
  }

  void rest() override { open_.reset(); }

  void read(std::span<const ReadRegion> regions, const Progress& progress) override {
    if (!open_) open_ = std::make_unique<OpenFiles>(catalogue_.name);
    std::map<int, std::vector<Spectrum>> by_band;
    for (const ReadRegion& region : regions) {
      const auto row_of = [rows = rows_[region.track]](int time) { return rows[time]; };
      add_spectra(region, region.pol, row_of, by_band[catalogue_.tracks[region.track].band]);
    }
    std::vector<std::pair<const Band*, std::span<const Spectrum>>> tasks;
    for (auto& [index, spectra] : by_band) {
      const Band& band = catalogue_.bands[index];
      const std::int64_t row_samples = spectra.front().channels.count * std::ssize(band.pols);
      for (const auto run : in_runs_of_rows(spectra, kSamplesAtOnce / row_samples))
        tasks.emplace_back(&band, run);
    }
    // Read in the file's order, in which the spectral windows are usually interleaved.
    std::ranges::sort(tasks, {}, [](const auto& task) { return task.second.front().row; });
    read_in_parallel(
        std::ssize(tasks), progress,
        [&](std::int64_t task, Scratch& scratch) {
          read_run(*tasks[task].first, tasks[task].second, scratch);
        },
        [&](std::int64_t task) {
          for (const std::string& column : column_->operands())
            open_->tiles.prefetch(table(), column,
                                  cells_of(*tasks[task].first, tasks[task].second));
        });
  }

  std::optional<Site> site() const override {
    const Table main = any_table();
    if (!main.has_subtable("ANTENNA")) return std::nullopt;
    const Table antennas = main.subtable("ANTENNA");
    std::map<int, Site::Vector> positions;
    for (int row = 0; row < antennas.rows(); ++row)
      std::ranges::copy(cell_in(antennas, "POSITION", row, 3), positions[row].begin());
    Site::Vector centre{};
    if (main.has_subtable("OBSERVATION"))
      std::ranges::copy(cell_in(main.subtable("OBSERVATION"), "TELESCOPE_LOCATION", 0, 3),
                        centre.begin());
    return Site::around(positions, centre);
  }

  std::int64_t row_of(int track, int time) const override { return rows_[track][time]; }

  StoredChannels stored_channels(int index) const override {
    const Band& band = catalogue_.bands[index];
    return {cell_in(any_table().subtable("SPECTRAL_WINDOW"), "CHAN_WIDTH", band.spw,
                    band.frequencies_hz.size())};
  }

  std::unique_ptr<FlagColumn> flag_column() override { return ms::open_flags(catalogue_, rows_); }

 private:
  struct OpenFiles {
    explicit OpenFiles(const std::string& path) : table(path) {}

    Table table;
    ms::TileReader tiles;
  };

  const Table& table() const { return open_->table; }
  /// Unlike `table`, it serves after `rest` too.
  Table any_table() const { return open_ ? table() : Table(catalogue_.name); }

  void list_parts() {
    std::vector<std::string> tables = table().parts();
    if (std::ranges::any_of(tables, ms::is_half_written)) {
      catalogue_.half_written = fmt::format(
          "Another program is amid writing {}; try again when it is done.", catalogue_.name);
    }
    for (const char* name :
         {"ANTENNA", "DATA_DESCRIPTION", "FIELD", "POLARIZATION", "SPECTRAL_WINDOW"}) {
      if (table().has_subtable(name))
        std::ranges::copy(table().subtable(name).parts(), std::back_inserter(tables));
    }
    catalogue_.parts = {Path(catalogue_.name) / "table.dat"};
    for (const std::string& table : tables)
      std::ranges::copy(ms::content_files(table), std::back_inserter(catalogue_.parts));
  }

  /// Makes a band of each data description in use, and returns each row's band.
  std::vector<int> read_bands(std::vector<int> descriptions) {
    const Table links = table().subtable("DATA_DESCRIPTION");
    const Table windows = table().subtable("SPECTRAL_WINDOW");
    const Table setups = table().subtable("POLARIZATION");
    const std::vector<int> spws = links.column<int>("SPECTRAL_WINDOW_ID");
    const std::vector<int> pols = links.column<int>("POLARIZATION_ID");
    const auto checked = [&](int id, const Table& subtable, const char* name) {
      if (id >= 0 && id < subtable.rows()) return id;
      throw Error("{} refers to row {} of {}, which has {}.", catalogue_.name, id, name,
                  count_of(subtable.rows(), "row"));
    };

    std::set<int> used;
    for (const int id : descriptions) used.insert(id);
    std::map<std::pair<int, int>, std::vector<int>> alike;
    for (const int id : used) {
      checked(id, links, "DATA_DESCRIPTION");
      alike[{checked(spws[id], windows, "SPECTRAL_WINDOW"),
             checked(pols[id], setups, "POLARIZATION")}]
          .push_back(id);
    }
    std::vector<int> band_of(spws.size());
    for (const auto& [key, ids] : alike) {
      for (const int id : ids) band_of[id] = static_cast<int>(catalogue_.bands.size());
      Band band{key.first, Axis(windows.cell<double>("CHAN_FREQ", key.first))};
      std::ranges::transform(setups.cell<int>("CORR_TYPE", key.second),
                             std::back_inserter(band.pols), correlation_name);
      catalogue_.bands.push_back(std::move(band));
    }
    for (int& id : descriptions) id = band_of[id];
    return descriptions;
  }

  void read_rows(const std::vector<int>& bands) {
    const auto optional = [&](const char* name, int absent = ScanField::kNone) {
      return table().has_column(name) ? table().column<int>(name)
                                      : std::vector(bands.size(), absent);
    };
    const std::vector<int> ant1 = table().column<int>("ANTENNA1");
    const std::vector<int> ant2 = table().column<int>("ANTENNA2");
    const std::vector<double> seconds = table().column<double>("TIME");
    const std::vector<int> scans = optional("SCAN_NUMBER");
    const std::vector<int> fields = optional("FIELD_ID");
    const std::vector<int> subarrays = optional("ARRAY_ID", 0);
    const std::vector<int> feed1 = optional("FEED1", 0);
    const std::vector<int> feed2 = optional("FEED2", 0);
    RowIndex index(catalogue_.name);
    for (std::size_t row = 0; row < bands.size(); ++row) {
      index.add({bands[row],
                 Baseline{ant1[row], ant2[row]},
                 seconds[row] / kDaySeconds + kMjdZero,
                 {scans[row], fields[row]},
                 {subarrays[row], feed1[row], feed2[row]}});
    }
    rows_ = std::move(index).finish(catalogue_);
  }

  /// Looks at one row of each band. A later row that differs fails when it is read.
  void check_shapes() const {
    for (std::size_t track = 0; track < rows_.size(); ++track) {
      const int index = catalogue_.tracks[track].band;
      if (track > 0 && index == catalogue_.tracks[track - 1].band) continue;
      const Band& band = catalogue_.bands[index];
      for (const std::string& column :
           {column_->operands().front(), column_->operands().back(), std::string("FLAG")}) {
        const Extents shape = table().cell_shape(column, rows_[track].front());
        if (shape.size() != 2 || shape[0] * shape[1] == 0) {
          throw Error("In {}, {} is empty for window {}.", catalogue_.name, column, band.spw);
        }
        if (shape[1] != band.frequencies_hz.size()) {
          throw Error("In {}, window {} has {} frequencies, but {} has {}.", catalogue_.name,
                      band.spw, band.frequencies_hz.size(), column, count_of(shape[1], "channel"));
        }
        if (shape[0] != std::ssize(band.pols)) {
          throw Error("In {}, window {} has {}, but {} has {}.", catalogue_.name, band.spw,
                      count_of(std::ssize(band.pols), "polarisation"), column, shape[0]);
        }
      }
    }
  }

  /// Whether a column has cells of this shape, judging by one row.
  bool has_cells(const std::string& column, std::int64_t row, const Extents& shape) const {
    return table().has_column(column) && table().cell_shape(column, row) == shape;
  }

  void find_weights() {
    catalogue_.has_weights =
        std::ranges::any_of(std::array{"WEIGHT", "WEIGHT_SPECTRUM"}, [&](const char* column) {
          return table().has_column(column) && !table().cell_shape(column, 0).empty();
        });
  }

  void read_names() {
    const std::vector<std::string> telescopes = names_in(table(), "OBSERVATION", "TELESCOPE_NAME");
    if (!telescopes.empty()) catalogue_.telescope = telescopes.front();
    for (int number = 0; const std::string& name : names_in(table(), "ANTENNA", "NAME")) {
      catalogue_.antenna_names[number++] = name;
    }
    const std::vector<std::string> fields = names_in(table(), "FIELD", "NAME");
    for (auto& [id, name] : catalogue_.fields) {
      if (id >= 0 && id < std::ssize(fields)) name = fields[id];
    }
  }

  void read_cells(const std::string& column, const ms::Cells& cells, void* target) {
    if (!open_->tiles.read(table(), column, cells, target)) table().read(column, cells, target);
  }

  void read_run(const Band& band, std::span<const Spectrum> run, Scratch& scratch) {
    const ms::Cells cells = cells_of(band, run);
    const int parts = catalogue_.complex ? 2 : 1;
    const std::size_t floats = parts * cells.samples();
    auto* values = scratch.room_for<float>(2 * floats);
    read_cells(column_->operands().front(), cells, values);
    if (column_->operands().size() > 1) {
      read_cells(column_->operands().back(), cells, values + floats);
      column_->combine({values, floats}, values + floats);
    }
    auto* flags = reinterpret_cast<std::uint8_t*>(values + floats);
    read_cells("FLAG", cells, flags);
    const std::vector<bool> flagged_rows = table().flagged_rows(cells);

    std::int64_t row = 0;
    for (const auto& [number, pol, own, target] : run) {
      if (number != cells.rows[row]) ++row;
      const std::int64_t first =
          (row * cells.channels + own.first - cells.first_channel) * cells.correlations + pol;
      store_values(values + parts * first, parts * cells.correlations, own.count, target);
      if (flagged_rows[row]) label_all(own.count, target);
      store_labels(flags + first, cells.correlations, own.count, target);
    }
    if (catalogue_.has_weights && run.front().target.weights != nullptr)
      read_weights(cells, run, values);
  }

  /// A row's weights are in WEIGHT_SPECTRUM, or else in WEIGHT. Either may be undefined in any row.
  void read_weights(const ms::Cells& cells, std::span<const Spectrum> run, float* scratch) {
    const std::int64_t pols = cells.correlations;
    const bool by_channel = std::ranges::all_of(cells.rows, [&](std::int64_t row) {
      return has_cells("WEIGHT_SPECTRUM", row, {pols, cells.all_channels});
    });
    if (by_channel) read_cells("WEIGHT_SPECTRUM", cells, scratch);
    std::vector<float> by_pol;
    std::int64_t row = -1;
    for (const auto& [number, pol, own, target] : run) {
      if (row < 0 || number != cells.rows[row]) {
        ++row;
        by_pol = !by_channel && has_cells("WEIGHT", number, {pols})
                     ? table().cell<float>("WEIGHT", number)
                     : std::vector<float>(pols);
      }
      if (by_channel) {
        const std::int64_t first =
            (row * cells.channels + own.first - cells.first_channel) * pols + pol;
        store_weights(scratch + first, pols, own.count, target);
      } else {
        std::fill_n(target.weights, own.count, by_pol[pol]);
      }
    }
  }

  std::unique_ptr<OpenFiles> open_;  ///< Null after `rest`.
  std::optional<ms::DataColumn> column_;
  TrackRows rows_;
};

}  // namespace

std::unique_ptr<Reader> open_measurement_set(const Path& path, const std::string& column) {
  std::error_code problem;
  if (!std::filesystem::exists(path / "table.dat", problem) && !problem) {
    throw Error("{} is a directory without a table.dat; expected a file or a Measurement Set.",
                path.string());
  }
  require_readable(path / "table.dat");
  return std::make_unique<MeasurementSetReader>(path, column);
}

}  // namespace rfiscope
