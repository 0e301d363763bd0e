#include "gui/panels/waterfall_chooser.h"

#include <QHeaderView>
#include <QKeyEvent>
#include <QScopedValueRollback>
#include <QVBoxLayout>

#include "gui/panels/plain_table.h"
#include "gui/text.h"
#include "gui/widgets/controls.h"

namespace rfiscope::gui {
namespace {

constexpr int kGroupRole = Qt::UserRole + 1;

}  // namespace

WaterfallChooser::WaterfallChooser(Workspace& workspace) : workspace_(workspace) {
  set_up_list();
  filter_->setObjectName("filter");
  filter_->setPlaceholderText("Filter, such as an antenna or >100m");
  filter_->setToolTip(
      "<p>Keeps the baselines that fit all the words: an antenna's number or name, a length such "
      "as &gt;100m or &lt;2km, and an RFI share such as &gt;5%.</p>");
  filter_->setClearButtonEnabled(true);
  connect(filter_, &QLineEdit::textChanged, &model_, &BaselineModel::set_filter);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(4, 3, 0, 0);
  column->setSpacing(3);
  column->addWidget(filter_);
  column->addWidget(list_);

  pols_->setObjectName("polarisation");
  pols_->setToolTip("Polarisation");
  spws_->setObjectName("window");
  spws_->setToolTip("Spectral window");
  for (QComboBox* box : {pols_, spws_}) {
    box->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    connect(box, &QComboBox::activated, this,
            [this] { choose(model_.groups_beside(workspace_.chosen().group)); });
  }
  connect(&workspace, &Workspace::observation_changed, this, &WaterfallChooser::list_baselines);
  connect(&workspace, &Workspace::choice_changed, this, &WaterfallChooser::show_choice);
  connect(&workspace.surveys(), &SurveySource::changed, this,
          [this] { model_.set_shares(*workspace_.surveys().survey()); });
}

void WaterfallChooser::set_up_list() {
  list_->setObjectName("baselines");
  list_->setModel(&model_);
  make_plain(*list_, BaselineModel::name);
  list_->setColumnWidth(BaselineModel::length, fontMetrics().horizontalAdvance("0000 km") + 10);
  list_->setColumnWidth(BaselineModel::share, fontMetrics().horizontalAdvance("<0.1%") + 8);
  list_->horizontalHeader()->setSortIndicator(BaselineModel::name, Qt::AscendingOrder);
  list_->setSortingEnabled(true);
  list_->installEventFilter(this);
  connect(list_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
          [this](const QModelIndex& row) {
            if (!showing_ && row.isValid()) choose(model_.groups_at(row.row()));
          });
  connect(&model_, &BaselineModel::modelReset, this, [this] {
    if (!showing_) show_row();
  });
}

bool WaterfallChooser::eventFilter(QObject* /*watched*/, QEvent* event) {
  const int key = event->type() == QEvent::KeyPress ? static_cast<QKeyEvent*>(event)->key() : 0;
  if (key != Qt::Key_Left && key != Qt::Key_Right) return false;
  step(key == Qt::Key_Left ? -1 : 1);
  return true;
}

QSize WaterfallChooser::sizeHint() const {
  return {fontMetrics().horizontalAdvance('0') * 36, 400};
}

void WaterfallChooser::add_controls(MainBar& bar, QAction& previous, QAction& next, QAction& list) {
  button_ = make_flat_button("baseline", "list", "Baselines",
                             "Shows or hides the list of baselines (F8)");
  button_->setAutoRaise(false);
  button_->setCheckable(true);
  connect(button_, &QToolButton::clicked, &list, &QAction::trigger);
  connect(&list, &QAction::toggled, button_, &QToolButton::setChecked);
  connect(&list, &QAction::triggered, this, [this](bool shown) {
    if (shown) list_->setFocus();
  });
  bar.add(previous, MainBar::Words::never);
  bar.addWidget(button_);
  bar.add(next, MainBar::Words::never);
  for (QComboBox* box : {pols_, spws_}) {
    // A choice of one is no choice.
    connect(&workspace_, &Workspace::choice_changed, box,
            [box, place = bar.addWidget(box)] { place->setVisible(box->count() > 1); });
  }
}

void WaterfallChooser::step(int baselines) {
  const QModelIndex now = list_->currentIndex();
  const QModelIndex next = model_.index(now.isValid() ? now.row() + baselines : 0, 0);
  if (next.isValid()) list_->setCurrentIndex(next);
}

void WaterfallChooser::show_antenna(int antenna) {
  emit needs_showing();
  filter_->setText(QString::number(antenna));
  list_->sortByColumn(BaselineModel::share, Qt::DescendingOrder);
  list_->setCurrentIndex(model_.index(0, 0));
}

void WaterfallChooser::list_baselines() {
  const QScopedValueRollback guard(showing_, true);
  model_.list(workspace_.observation(), workspace_.baseline_lengths());
  filter_->clear();
  button_->setMinimumWidth(0);
  list_->setColumnHidden(BaselineModel::length, !model_.has_lengths());
}

void WaterfallChooser::show_row() {
  if (!workspace_.observation()) return;
  const QScopedValueRollback guard(showing_, true);
  list_->setCurrentIndex(model_.index_of(workspace_.chosen().group));
}

void WaterfallChooser::show_choice() {
  show_row();
  const std::vector<WaterfallGroup>& groups = workspace_.observation()->groups();
  const auto [group, pol] = workspace_.chosen();
  spws_->clear();
  for (const int sibling : model_.groups_beside(group)) {
    spws_->addItem(QString("window %1").arg(groups[sibling].spw), groups[sibling].spw);
    spws_->setItemData(spws_->count() - 1, sibling, kGroupRole);
  }
  spws_->setCurrentIndex(spws_->findData(group, kGroupRole));
  pols_->clear();
  for (const WaterfallGroup::Pol& each : groups[group].pols) pols_->addItem(qt(each.name));
  pols_->setCurrentIndex(pol);

  const QString title = qt(workspace_.observation()->title_of(groups[group]));
  button_->setText(fontMetrics()
                       .elidedText(title, Qt::ElideRight, 14 * fontMetrics().height())
                       .replace('&', "&&"));
  // It only grows, so that the button for the next baseline stays under the mouse.
  button_->setMinimumWidth(std::max(button_->minimumWidth(), button_->sizeHint().width()));
}

void WaterfallChooser::choose(const std::vector<int>& groups) {
  const std::vector<WaterfallGroup>& all = workspace_.observation()->groups();
  const int spw = spws_->currentData().toInt();
  WaterfallId id{groups.front()};
  for (const int group : groups) {
    if (all[group].spw == spw) id.group = group;
    // A Measurement Set may hold one window with two sets of polarisations.
    if (all[group].spw == spw && group == spws_->currentData(kGroupRole)) break;
  }
  const std::vector<WaterfallGroup::Pol>& pols = all[id.group].pols;
  const auto same =
      std::ranges::find(pols, pols_->currentText().toStdString(), &WaterfallGroup::Pol::name);
  if (same != pols.end()) id.pol = static_cast<int>(same - pols.begin());
  workspace_.choose(id);
}

}  // namespace rfiscope::gui
