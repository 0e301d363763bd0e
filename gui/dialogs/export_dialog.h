// Asks what to export and where, forecasts the dataset's size, and starts the export.

#pragma once

#include <QCheckBox>
#include <QComboBox>
#include <QDialog>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QSpinBox>

#include "gui/state/background_jobs.h"

namespace rfiscope::gui {

class ExportDialog : public QDialog {
  Q_OBJECT

 public:
  ExportDialog(Workspace& workspace, BackgroundJobs& jobs, QWidget* parent);

  void accept() override;
  void done(int result) override;

 private:
  void add_scopes();
  void add_storage(QFormLayout& form);
  void add_sampling(QFormLayout& form);
  /// Throws an Error if the split is mistyped.
  Recipe recipe() const;
  Pipeline pipeline() const;
  Path output() const;
  /// Returns where the flags go, if they are wanted: beside the dataset, and named after it.
  std::optional<Path> flags_path() const;
  void browse();
  void show_forecast();
  void show_outcome(const std::string& outcome, bool possible,
                    const std::vector<std::string>& warnings = {});
  void show_shares(const std::string& text);
  void show_room();

  Workspace& workspace_;
  BackgroundJobs& jobs_;
  std::vector<Selection> scopes_;
  std::string outcome_;   ///< What would be written, or why nothing can be.
  std::string shares_;    ///< The valid and labelled shares, once they are counted.
  std::string warnings_;  ///< Each warning starts with a line break.
  QComboBox* scope_ = new QComboBox;
  QLineEdit* output_ = new QLineEdit;
  QComboBox* format_ = new QComboBox;
  QCheckBox* gzip_ = new QCheckBox("gzip");
  QCheckBox* half_ = new QCheckBox("float16");
  QLineEdit* split_ = new QLineEdit;
  QComboBox* split_by_ = new QComboBox;
  QCheckBox* shuffle_ = new QCheckBox("Shuffle");
  QSpinBox* most_ = new QSpinBox;
  QCheckBox* inference_ =
      new QCheckBox("For inference: without the stages that only training wants");
  QCheckBox* flags_ = new QCheckBox;
  QCheckBox* resume_ = new QCheckBox("Go on from the unfinished export of that name");
  QLabel* forecast_ = new QLabel;
  QPushButton* start_ = nullptr;
  int forecasts_ = 0;  ///< Tells the newest forecast from those that it has replaced.
};

}  // namespace rfiscope::gui
