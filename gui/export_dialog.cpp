#include "gui/export_dialog.h"

#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QMessageBox>
#include <QPushButton>

#include "core/text.h"
#include "gui/text.h"
#include "stages/stages.h"

namespace rfiscope::gui {

ExportDialog::ExportDialog(Workspace& workspace, Errands& errands, QWidget* parent)
    : QDialog(parent), workspace_(workspace), errands_(errands) {
  setWindowTitle("Export a dataset");
  setMinimumWidth(fontMetrics().horizontalAdvance('0') * 68);
  scope_->setObjectName("scope");
  output_->setObjectName("output");
  output_->setText(QDir::current().filePath("patches.h5"));
  forecast_->setObjectName("forecast");
  forecast_->setTextFormat(Qt::PlainText);
  forecast_->setWordWrap(true);
  add_scopes();

  auto* browser = new QPushButton("Browse…");
  auto* where = new QHBoxLayout;
  where->addWidget(output_);
  where->addWidget(browser);
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
  start_ = buttons->addButton("Export", QDialogButtonBox::AcceptRole);

  auto* form = new QFormLayout(this);
  form->addRow("Waterfalls", scope_);
  form->addRow("HDF5 file", where);
  form->addRow(forecast_);
  form->addRow(buttons);
  start_->setDefault(true);  // Only now can it tell the dialog.
  connect(browser, &QPushButton::clicked, this, &ExportDialog::browse);
  connect(scope_, &QComboBox::currentIndexChanged, this, &ExportDialog::show_forecast);
  connect(buttons, &QDialogButtonBox::accepted, this, &ExportDialog::accept);
  connect(buttons, &QDialogButtonBox::rejected, this, &ExportDialog::reject);
  show_forecast();
}

void ExportDialog::add_scopes() {
  const std::vector<Group>& groups = workspace_.observation()->groups();
  Scope scope{workspace_.observation()->input().selection, groups};
  const auto add = [&](const std::string& name) {
    scopes_.push_back(scope);
    scope_->addItem(qt(name));
  };
  add("All");
  const Group& shown = groups[workspace_.chosen().group];
  if (shown.baseline.ant2 < 0) return;

  scope.selection.baseline = name_of(shown.baseline);
  std::erase_if(scope.groups, [&](const Group& group) {
    return group.baseline != shown.baseline && group.baseline != shown.baseline.reversed();
  });
  add("Baseline " + name_of(shown.baseline));
  // One polarisation alone would get other labels than are shown.
  if (combining_stages(workspace_.pipeline()) > 0) return;

  const std::string& pol = scope.selection.pol = shown.pols[workspace_.chosen().pol].name;
  scope.selection.spw = std::to_string(shown.spw);
  for (Group& group : scope.groups) {
    std::erase_if(group.pols, [&](const Group::Pol& own) { return own.name != pol; });
  }
  std::erase_if(scope.groups,
                [&](const Group& group) { return group.spw != shown.spw || group.pols.empty(); });
  add(fmt::format("Baseline {}, {}, window {}", name_of(shown.baseline), pol, shown.spw));
}

void ExportDialog::browse() {
  const QString path =
      QFileDialog::getSaveFileName(this, windowTitle(), output_->text(), "HDF5 (*.h5 *.hdf5)",
                                   nullptr, QFileDialog::DontConfirmOverwrite);
  if (!path.isEmpty()) output_->setText(path);
}

void ExportDialog::show_forecast() {
  try {
    const Plan plan =
        plan_dataset(workspace_.pipeline(), scopes_[scope_->currentIndex()].groups,
                     workspace_.observation()->largest(), !workspace_.edits().edits()->empty());
    forecast_->setText(qt(fmt::format(
        "{}{} of {}, {}.", plan.history.may_drop ? "At most " : "", count_of(plan.images, "image"),
        describe(plan.layouts.front()), size_in_words(dataset_bytes(plan)))));
    start_->setEnabled(true);
  } catch (const Error& problem) {
    forecast_->setText(problem.what());
    if (isVisible()) forecast_->setMinimumHeight(forecast_->heightForWidth(forecast_->width()));
    start_->setEnabled(false);
  }
}

void ExportDialog::accept() {
  QString path = output_->text();
  if (path.startsWith("~/")) path.replace(0, 1, QDir::homePath());
  const bool exists = QFileInfo(path).isFile();
  if (exists) {
    QMessageBox question(QMessageBox::Question, windowTitle(), path + " exists. Replace it?",
                         QMessageBox::Yes | QMessageBox::No, this);
    question.setTextFormat(Qt::PlainText);
    question.setDefaultButton(QMessageBox::No);
    if (question.exec() != QMessageBox::Yes) return;
  }
  errands_.start_export(scopes_[scope_->currentIndex()].selection,
                        {path.toStdString(), exists ? Existing::replace : Existing::keep});
  QDialog::accept();
}

}  // namespace rfiscope::gui
