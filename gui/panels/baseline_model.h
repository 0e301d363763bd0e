// The table of baselines. It filters and sorts itself: a proxy model is too slow for large arrays.

#pragma once

#include <QAbstractTableModel>

#include "analysis/survey.h"

namespace rfiscope::gui {

class BaselineModel : public QAbstractTableModel {
  Q_OBJECT

 public:
  enum Column : std::uint8_t { name, length, share };

  void list(std::shared_ptr<const Observation> observation, std::span<const double> lengths);
  void set_shares(const Survey& survey);
  /// Keeps rows matching every word: an antenna, part of a name, or a bound like ">100m" or "<5%".
  void set_filter(const QString& text);

  /// Returns the row's WaterfallGroup indices, one for each spectral window.
  const std::vector<int>& groups_at(int row) const { return entries_[shown_[row]].groups; }
  const std::vector<int>& groups_beside(int group) const {
    return entries_[entry_of_group_[group]].groups;
  }
  /// Returns an invalid index if the filter hides the group.
  QModelIndex index_of(int group) const;
  bool has_lengths() const;

  int rowCount(const QModelIndex& parent) const override {
    return parent.isValid() ? 0 : static_cast<int>(shown_.size());
  }
  int columnCount(const QModelIndex& /*parent*/) const override { return 3; }
  QVariant data(const QModelIndex& index, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
  void sort(int column, Qt::SortOrder order) override;

 private:
  struct Entry {
    Baseline baseline;
    std::vector<int> groups;
    double metres = NAN;
    double percent = NAN;
  };

  QString title_of(const Entry& entry) const;
  void arrange();

  std::shared_ptr<const Observation> observation_;
  std::vector<Entry> entries_;
  std::map<QString, int> antennas_;
  std::vector<int> entry_of_group_;
  std::vector<int> shown_;
  QString filter_;
  int sorted_by_ = name;
  Qt::SortOrder order_ = Qt::AscendingOrder;
};

}  // namespace rfiscope::gui
