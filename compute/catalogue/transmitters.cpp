#include "catalogue/transmitters.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "core/error.h"
#include "core/resources.h"
#include "core/text.h"

namespace rfiscope {
namespace {

constexpr std::array<std::string_view, 3> kColumns{"name", "low_mhz", "high_mhz"};

/// Splits a line of CSV. Returns nothing if a quotation is not closed.
std::optional<std::vector<std::string>> cells_of(std::string_view line, char separator) {
  std::vector<std::string> cells(1);
  bool quoted = false;
  for (std::size_t i = 0; i < line.size(); ++i) {
    if (quoted && line.substr(i, 2) == "\"\"") {
      cells.back() += line[i++];
    } else if (line[i] == '"' && (quoted || trimmed(cells.back()).empty())) {
      quoted = !quoted;
    } else if (line[i] == separator && !quoted) {
      cells.emplace_back();
    } else {
      cells.back() += line[i];
    }
  }
  for (std::string& cell : cells) cell = trimmed(cell);
  return quoted ? std::nullopt : std::optional(cells);
}

class Table {
 public:
  /// Throws an Error whose text the caller prefixes with the file and the line.
  void take(const std::string& line) {
    if (header_.empty()) separator_ = line[std::min(line.find_first_of(",;\t"), line.size() - 1)];
    std::optional<std::vector<std::string>> cells = cells_of(line, separator_);
    if (!cells) throw Error("a quotation mark is not closed.");
    while (!cells->empty() && cells->back().empty()) cells->pop_back();
    if (cells->empty()) return;
    header_.empty() ? take_header(*cells) : take_row(*cells);
  }

  Transmitters rows;

 private:
  void take_header(const std::vector<std::string>& cells) {
    std::ranges::transform(cells, std::back_inserter(header_), lower_case);
    for (const std::string_view column : kColumns) {
      if (std::ranges::count(header_, column) != 1)
        throw Error(
            "expected a header that names the columns name, low_mhz and high_mhz, once each.");
    }
  }

  /// Spreadsheets save with semicolons where the comma is the decimal mark.
  std::optional<double> number_in(std::string cell) {
    if (separator_ != ';') return parse_number(cell);
    if (cell.size() > 4 && cell.size() < 8 && cell[cell.size() - 4] == ',')
      throw Error("the comma in '{0}' may mark thousands; leave it out, or write {0}0.",
                  printable(cell));
    if (const std::size_t at = cell.find_first_of(",."); at != std::string::npos) {
      if (std::exchange(decimal_mark_, cell[at]).value_or(cell[at]) != cell[at])
        throw Error("numbers have both points and commas, so one may mark thousands; use points.");
    }
    std::ranges::replace(cell, ',', '.');
    return parse_number(cell);
  }

  void take_row(std::vector<std::string> cells) {
    if (cells.size() > header_.size())
      throw Error(
          "it has {} cells where the header has {}; write decimals with a point, and quote a name "
          "that has a comma.",
          cells.size(), header_.size());
    cells.resize(header_.size());
    const auto cell = [&](int column) {
      return cells[std::ranges::find(header_, kColumns.at(column)) - header_.begin()];
    };
    const auto hertz = [&](int column) {
      const double megahertz = number_in(cell(column)).value_or(-1);
      if (megahertz < 0)
        throw Error("{} is '{}'; expected a number such as 87.5.", kColumns.at(column),
                    printable(cell(column)));
      return megahertz * 1e6;
    };
    rows.push_back({cell(0), {hertz(1), hertz(2)}});
    if (cell(0).empty()) throw Error("the name is empty.");
    if (rows.back().frequencies_hz.width() < 0) throw Error("low_mhz exceeds high_mhz.");
  }

  std::vector<std::string> header_;
  char separator_ = ',';
  std::optional<char> decimal_mark_;
};

}  // namespace

Span Transmitter::channels_in(const Axis& hertz) const {
  if (!hertz.known() || !hertz.sorted()) return {};
  const auto all = std::views::iota(0, hertz.size());
  const auto passing = [&](double edge) {
    const auto before = [&](int i) { return (hertz[i] < edge) != hertz.descends(); };
    return static_cast<int>(std::ranges::partition_point(all, before) - all.begin());
  };
  const int low = passing(frequencies_hz.low);
  const int high = passing(std::nextafter(frequencies_hz.high, INFINITY));
  return {std::min(low, high), std::abs(high - low)};
}

std::shared_ptr<const Transmitters> load_transmitters(const std::optional<Path>& path) {
  std::string text = path ? read_text(*path, "table of transmitters", "CSV")
                          : std::string(resource("tables/transmitters.csv"));
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  std::erase(text, '\r');
  const std::string source = path.value_or("").string();
  Table table;
  for (int number = 1; const auto part : std::views::split(text, '\n')) {
    const std::string line(part.begin(), part.end());
    try {
      if (!trimmed(line).empty() && !trimmed(line).starts_with('#')) table.take(line);
    } catch (const Error& problem) {
      throw Error("{}, line {}: {}", source, number, problem.what());
    }
    ++number;
  }
  if (table.rows.empty()) throw Error("{} lists no transmitter.", source);
  return std::make_shared<Transmitters>(std::move(table.rows));
}

const std::shared_ptr<const Transmitters>& built_in_transmitters() {
  static const auto table = load_transmitters(std::nullopt);
  return table;
}

std::string transmitters_at(const Transmitters& all, double frequency_hz) {
  std::string names;
  for (const auto& [name, range] : all) {
    if (frequency_hz >= range.low && frequency_hz <= range.high)
      names += (names.empty() ? "" : ", ") + name;
  }
  return names;
}

}  // namespace rfiscope
