#include "gui/panels/baseline_model.h"

#include <QRegularExpression>

#include <algorithm>

#include "gui/text.h"

namespace rfiscope::gui {
namespace {

QString length_in_words(double metres) {
  if (metres < 999.5) return QString::number(metres, 'f', 0) + " m";
  return QString::number(metres / 1000, 'f', metres < 9950 ? 1 : 0) + " km";
}

}  // namespace

void BaselineModel::list(std::shared_ptr<const Observation> observation,
                         std::span<const double> lengths) {
  beginResetModel();
  observation_ = std::move(observation);
  const std::vector<WaterfallGroup>& groups = observation_->groups();
  const auto key_of = [&](int group) {
    return std::tie(groups[group].series, groups[group].baseline, groups[group].index);
  };
  std::vector<int> order(groups.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, key_of);
  shown_.clear();
  entries_.clear();
  entry_of_group_.resize(groups.size());
  for (const int group : order) {
    if (entries_.empty() || key_of(entries_.back().groups.front()) != key_of(group))
      entries_.push_back({groups[group].baseline, {}, lengths[group]});
    entries_.back().groups.push_back(group);
    entry_of_group_[group] = static_cast<int>(entries_.size()) - 1;
  }
  antennas_.clear();
  for (const auto& [number, text] : observation_->files().front()->antenna_names)
    antennas_[qt(text).toLower()] = number;
  endResetModel();
  arrange();
}

QString BaselineModel::title_of(const Entry& entry) const {
  const std::vector<WaterfallGroup>& groups = observation_->groups();
  const WaterfallGroup& group = groups[entry.groups.front()];
  QString title = qt(observation_->title_of(group));
  if (groups.front().series == groups.back().series) return title;
  return title +
         QString(", file %1").arg(std::ranges::min(observation_->series()[group.series]) + 1);
}

void BaselineModel::set_shares(const Survey& survey) {
  for (Entry& entry : entries_) {
    Occupancy all;
    for (const int group : entry.groups) all.merge(survey.groups[group]);
    entry.percent = 100 * all.share();
  }
  if (sorted_by_ == share || filter_.contains('%')) {
    arrange();
  } else if (!shown_.empty()) {
    emit dataChanged(index(0, share), index(rowCount({}) - 1, share));
  }
}

void BaselineModel::set_filter(const QString& text) {
  filter_ = text;
  arrange();
}

void BaselineModel::sort(int column, Qt::SortOrder order) {
  sorted_by_ = column;
  order_ = order;
  arrange();
}

void BaselineModel::arrange() {
  static const QRegularExpression term(R"(([<>])(=?)\s*(\d+\.?\d*|\.\d+)\s*(km|m|%)|\S+)",
                                       QRegularExpression::CaseInsensitiveOption);
  beginResetModel();
  shown_.resize(entries_.size());
  std::iota(shown_.begin(), shown_.end(), 0);
  for (const QRegularExpressionMatch& match : term.globalMatch(filter_)) {
    const QString word = match.captured();
    const QString unit = match.captured(4).toLower();
    const double bound = match.captured(3).toDouble() * (unit == "km" ? 1000 : 1);
    const bool inclusive = match.capturedLength(2) > 0;
    bool is_number = false;
    int antenna = word.toInt(&is_number);
    if (const auto named = antennas_.find(word.toLower()); !is_number && named != antennas_.end()) {
      antenna = named->second;
      is_number = true;
    }
    std::erase_if(shown_, [&](int index) {
      const Entry& entry = entries_[index];
      if (is_number && entry.baseline.known())
        return entry.baseline.ant1 != antenna && entry.baseline.ant2 != antenna;
      if (unit.isEmpty()) return !title_of(entry).contains(word, Qt::CaseInsensitive);
      const double value = unit == "%" ? entry.percent : entry.metres;
      const bool beyond = word.startsWith('<') ? value < bound : value > bound;
      return !beyond && (!inclusive || value != bound);
    });
  }
  // Unknown values sort last in both directions.
  if (sorted_by_ != name || order_ != Qt::AscendingOrder)
    std::ranges::stable_sort(shown_, {}, [this](int index) {
      const double key = sorted_by_ == length  ? entries_[index].metres
                         : sorted_by_ == share ? entries_[index].percent
                                               : index;
      return std::isnan(key) ? INFINITY : order_ == Qt::AscendingOrder ? key : -key;
    });
  endResetModel();
}

QModelIndex BaselineModel::index_of(int group) const {
  return index(static_cast<int>(std::ranges::find(shown_, entry_of_group_[group]) - shown_.begin()),
               name);
}

bool BaselineModel::has_lengths() const {
  return std::ranges::any_of(entries_, [](const Entry& entry) { return entry.metres > 0; });
}

QVariant BaselineModel::data(const QModelIndex& index, int role) const {
  if (role == Qt::TextAlignmentRole && index.column() != name)
    return {Qt::AlignRight | Qt::AlignVCenter};
  if (role != Qt::DisplayRole) return {};
  const Entry& entry = entries_[shown_[index.row()]];
  if (index.column() == name) return title_of(entry);
  if (index.column() == length)
    return std::isnan(entry.metres) ? "" : length_in_words(entry.metres);
  return std::isnan(entry.percent) ? "" : percent_in_words(entry.percent / 100);
}

QVariant BaselineModel::headerData(int section, Qt::Orientation /*orientation*/, int role) const {
  constexpr std::array kTitles{"baseline", "length", "RFI"};
  constexpr std::array kTips{"Click a heading to sort", "The distance between the antennas",
                             "The share of samples that are labelled in the file or by hand"};
  if (role == Qt::ToolTipRole) return kTips.at(section);
  return role == Qt::DisplayRole ? kTitles.at(section) : QVariant();
}

}  // namespace rfiscope::gui
