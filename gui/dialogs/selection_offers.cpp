#include "gui/dialogs/selection_offers.h"

#include <QMenu>
#include <QMouseEvent>

#include <algorithm>
#include <set>

#include "core/text.h"
#include "core/utc.h"
#include "gui/text.h"
#include "gui/widgets/icons.h"

namespace rfiscope::gui {
namespace {

using Files = std::span<const Catalogue* const>;

struct Offer {
  std::string word;  ///< What the option takes.
  std::string title;
};

/// Keyed by a number that orders them.
using Offers = std::map<int, Offer>;

Offer numbered(int number, const std::string& note) {
  return {std::to_string(number),
          std::to_string(number) + (note.empty() ? "" : ": " + printable(note))};
}

Offers antennas_in(const Catalogue& file) {
  std::set<int> numbers;
  for (const BaselineTrack& track : file.tracks)
    numbers.insert({track.baseline.ant1, track.baseline.ant2});
  Offers offers;
  for (const int number : numbers) {
    if (number >= 0)
      offers[number] = {selector_of(file.antenna_names, number),
                        antenna_title(file.antenna_names, number)};
  }
  return offers;
}

Offers scans_in(const Catalogue& file) {
  Offers offers;
  for (const Timeline& timeline : file.timelines) {
    for (int time = 0; const ScanField now : timeline.scan_fields) {
      const double jd = timeline.times_jd[time++];
      if (now.scan == ScanField::kNone || offers.contains(now.scan)) continue;
      offers[now.scan] = numbered(now.scan, trimmed(file.source_at(now) + " from " +
                                                    utc_clock(file.time_scale.to_utc(jd))));
    }
  }
  return offers;
}

Offers offers_in(const Catalogue& file, std::string Selection::* option) {
  if (option == &Selection::antenna || option == &Selection::exclude_antenna)
    return antennas_in(file);
  if (option == &Selection::scan) return scans_in(file);
  Offers offers;
  const auto add_words = [&](const std::vector<std::string>& words) {
    for (const std::string& word : words) offers[static_cast<int>(offers.size())] = {word, word};
  };
  if (option == &Selection::stokes) add_words({"I", "Q", "U", "V"});
  if (option == &Selection::pol && !file.bands.front().pols.front().empty())
    add_words(file.bands.front().pols);
  for (const Band& band : file.bands) {
    if (option == &Selection::spw) offers[band.spw] = numbered(band.spw, describe(band));
  }
  for (const auto& [number, name] : file.fields) {
    if (option == &Selection::field) offers[number] = numbered(number, name);
  }
  return offers;
}

/// Returns "100-200 MHz" or "19:18:32-19:28:23 UTC", or an empty string for another option.
std::string extent_of(Files files, std::string Selection::* option) {
  Range all{NAN, NAN};
  const auto add = [&](double value) {
    all = {std::fmin(all.low, value), std::fmax(all.high, value)};
  };
  for (const Catalogue* file : files) {
    if (option == &Selection::time && file->times_jd.known()) {
      add(file->utc_range().low);
      add(file->utc_range().high);
    }
    for (const Band& band : file->bands) {
      if (option != &Selection::freq || !band.frequencies_hz.known()) continue;
      add(band.frequencies_hz.front() / 1e6);
      add(band.frequencies_hz.back() / 1e6);
    }
  }
  if (std::isnan(all.low)) return {};
  return option == &Selection::time ? utc_clock(all.low) + "-" + utc_clock(all.high) + " UTC"
                                    : fmt::format("{:.7g}-{:.7g} MHz", all.low, all.high);
}

/// A menu that stays open while its entries are ticked with the mouse.
class TickList : public QMenu {
 public:
  using QMenu::QMenu;

 protected:
  void mouseReleaseEvent(QMouseEvent* event) override {
    QAction* action = actionAt(event->pos());
    action != nullptr ? action->trigger() : QMenu::mouseReleaseEvent(event);
  }
};

QStringList words_in(const QLineEdit& box) {
  QStringList words;
  for (const QString& word : box.text().split(',', Qt::SkipEmptyParts)) words << word.trimmed();
  return words;
}

void show_offers(QLineEdit& box, const Offers& offers) {
  auto* menu = new TickList(&box);
  menu->setAttribute(Qt::WA_DeleteOnClose);
  for (const auto& [number, offer] : offers) {
    const QString word = qt(offer.word);
    QAction* action = menu->addAction(qt(offer.title).replace('&', "&&"), &box, [&box, word] {
      QStringList words = words_in(box);
      if (words.removeAll(word) == 0) words << word;
      box.setText(words.join(','));
    });
    action->setCheckable(true);
    action->setChecked(words_in(box).contains(word));
  }
  menu->setMinimumWidth(box.width());
  menu->popup(box.mapToGlobal(box.rect().bottomLeft()));
}

}  // namespace

void offer_choices(QLineEdit& box, const SelectionOption& option, Files files) {
  const bool narrows =
      !QString(option.name).startsWith("--exclude") && option.text != &Selection::stokes;
  const bool by_antenna =
      option.text == &Selection::antenna || option.text == &Selection::exclude_antenna;
  Offers offers;
  // Files that are opened together nearly always have the same antennas, which are slow to list.
  for (const Catalogue* file : by_antenna ? files.first(1) : files)
    offers.merge(offers_in(*file, option.text));
  const std::string extent = extent_of(files, option.text);
  const std::string hint = !extent.empty() ? ": " + extent
                           : offers.empty()
                               ? std::string("; or such as ") + option.example
                               : fmt::format("{} {}", narrows ? "" : " of", offers.size());
  box.setPlaceholderText((narrows ? "all" : "none") + qt(hint));
  if (offers.empty()) return;
  QAction* open = box.addAction(icon_named("down"), QLineEdit::TrailingPosition);
  open->setShortcut(QKeySequence("Alt+Down"));
  open->setShortcutContext(Qt::WidgetShortcut);
  open->setToolTip("Lists what the files have (Alt+Down)");
  QObject::connect(open, &QAction::triggered, &box, [&box, offers] { show_offers(box, offers); });
}

}  // namespace rfiscope::gui
