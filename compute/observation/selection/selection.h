// The options that select part of an observation, such as --baseline and --freq.

#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace rfiscope {

/// The options as the user typed them. An empty string selects everything.
struct Selection {
  enum class Correlations : std::uint8_t { all, autos, crosses };

  std::string baseline;
  std::string antenna;
  std::string exclude_baseline;
  std::string exclude_antenna;
  std::string pol;
  std::string stokes;
  std::string spw;
  std::string scan;
  std::string field;
  std::string freq;
  std::string time;
  Correlations correlations = Correlations::all;

  bool operator==(const Selection&) const = default;
};

/// Defines both a command-line option and its field in the GUI.
struct SelectionOption {
  const char* name;
  const char* title;
  const char* example;
  const char* help;
  std::string Selection::* text;
};

inline constexpr std::array kSelectionOptions{
    SelectionOption{"--baseline", "Baselines", "24-25,...",
                    "Baselines, by number or name, either way round", &Selection::baseline},
    SelectionOption{"--antenna", "Antennas", "24,HH25,...", "Baselines with any of these antennas",
                    &Selection::antenna},
    SelectionOption{"--exclude-baseline", "Without baselines", "24-25,...",
                    "Leaves out these baselines", &Selection::exclude_baseline},
    SelectionOption{"--exclude-antenna", "Without antennas", "24,HH25,...",
                    "Leaves out the baselines with any of these antennas",
                    &Selection::exclude_antenna},
    SelectionOption{"--stokes", "Stokes parameters", "I,Q,U,V",
                    "Stokes parameters in place of the polarisations, with I = (XX + YY) / 2",
                    &Selection::stokes},
    SelectionOption{"--pol", "Polarisations", "XX,...", "Polarisations, in any letter case",
                    &Selection::pol},
    SelectionOption{"--spw", "Windows", "0,2-4,...", "Spectral windows", &Selection::spw},
    SelectionOption{"--scan", "Scans", "1,3-5,...", "Scans", &Selection::scan},
    SelectionOption{"--field", "Fields", "0,3C286,...", "Fields, by number or name",
                    &Selection::field},
    SelectionOption{"--freq", "Frequencies", "120-140",
                    "A range in MHz, or such as 1.2-1.4GHz or 0-1023ch", &Selection::freq},
    SelectionOption{"--time", "Times", "19:20-19:25",
                    "A range in UTC or Julian dates, or from the start, such as 0-60s or 0-99int",
                    &Selection::time}};

}  // namespace rfiscope
