#include "gui/waterfall_chooser.h"

#include <QScopedValueRollback>

#include "gui/text.h"

namespace rfiscope::gui {
namespace {

constexpr int kGroupRole = Qt::UserRole + 1;

}  // namespace

WaterfallChooser::WaterfallChooser(Workspace& workspace) : workspace_(workspace) {
  setObjectName("baselines");
  setModel(&names_);
  setUniformItemSizes(true);
  setEditTriggers(NoEditTriggers);
  setFrameShape(QFrame::NoFrame);
  setTextElideMode(Qt::ElideMiddle);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  setSpacing(1);
  pols_->setObjectName("polarisation");
  pols_->setToolTip("Polarisation");
  spws_->setObjectName("window");
  spws_->setToolTip("Spectral window");

  const auto choose_shown = [this] {
    if (!showing_) choose(currentIndex().row(), spws_->currentData().toInt(), pols_->currentText());
  };
  connect(selectionModel(), &QItemSelectionModel::currentChanged, this, choose_shown);
  for (QComboBox* box : {pols_, spws_}) {
    box->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    connect(box, &QComboBox::activated, this, choose_shown);
  }
  connect(&workspace, &Workspace::observation_changed, this, &WaterfallChooser::list_baselines);
  connect(&workspace, &Workspace::choice_changed, this, &WaterfallChooser::show_choice);
}

QSize WaterfallChooser::sizeHint() const {
  return {fontMetrics().horizontalAdvance('0') * 14, 400};
}

void WaterfallChooser::add_controls(QToolBar& bar) {
  bar.addWidget(pols_);
  bar.addWidget(spws_);
}

void WaterfallChooser::step(int baselines) {
  const QModelIndex next = names_.index(currentIndex().row() + baselines);
  if (next.isValid()) setCurrentIndex(next);
}

void WaterfallChooser::list_baselines() {
  const Observation& observation = *workspace_.observation();
  const std::vector<Group>& groups = observation.groups();
  std::map<std::tuple<int, Baseline, int>, std::vector<int>> rows;
  for (int i = 0; i < std::ssize(groups); ++i) {
    rows[{groups[i].series, groups[i].baseline, groups[i].index}].push_back(i);
  }
  const bool several_files = std::get<0>(rows.begin()->first) != std::get<0>(rows.rbegin()->first);

  QStringList names;
  groups_of_row_.clear();
  row_of_group_.resize(groups.size());
  for (const auto& [key, members] : rows) {
    for (const int group : members) row_of_group_[group] = static_cast<int>(names.size());
    groups_of_row_.push_back(members);
    std::string name = name_of(groups[members.front()]);
    if (several_files)
      name +=
          fmt::format("  (file {})", std::ranges::min(observation.series()[std::get<0>(key)]) + 1);
    names << qt(name);
  }
  const QScopedValueRollback guard(showing_, true);
  names_.setStringList(names);
}

void WaterfallChooser::show_choice() {
  const QScopedValueRollback guard(showing_, true);
  const std::vector<Group>& groups = workspace_.observation()->groups();
  const auto [group, pol] = workspace_.chosen();
  const int row = row_of_group_[group];
  setCurrentIndex(names_.index(row));

  spws_->clear();
  for (const int sibling : groups_of_row_[row]) {
    spws_->addItem(QString("window %1").arg(groups[sibling].spw), groups[sibling].spw);
    spws_->setItemData(spws_->count() - 1, sibling, kGroupRole);
  }
  spws_->setCurrentIndex(spws_->findData(group, kGroupRole));
  pols_->clear();
  for (const Group::Pol& each : groups[group].pols) pols_->addItem(qt(each.name));
  pols_->setCurrentIndex(pol);
  for (QComboBox* box : {pols_, spws_}) box->setEnabled(box->count() > 1);
}

void WaterfallChooser::choose(int row, int spw, const QString& pol) {
  if (row < 0) return;
  const std::vector<Group>& groups = workspace_.observation()->groups();
  WaterfallId id{groups_of_row_[row].front()};
  for (const int group : groups_of_row_[row]) {
    if (groups[group].spw == spw) id.group = group;
    // A Measurement Set may hold one window with two sets of polarisations.
    if (groups[group].spw == spw && group == spws_->currentData(kGroupRole)) break;
  }
  const std::vector<Group::Pol>& pols = groups[id.group].pols;
  const auto same = std::ranges::find(pols, pol.toStdString(), &Group::Pol::name);
  if (same != pols.end()) id.pol = static_cast<int>(same - pols.begin());
  workspace_.choose(id);
}

}  // namespace rfiscope::gui
