#pragma once

#include <QMainWindow>

#include "gui/input_dialog.h"
#include "gui/label_tools.h"
#include "gui/theme.h"
#include "gui/waterfall_chooser.h"

namespace rfiscope::gui {

class MainWindow : public QMainWindow {
  Q_OBJECT

 public:
  /// The workspace must outlive the window.
  explicit MainWindow(Workspace& workspace);

  WaterfallView& view() { return pages_->view(); }

 protected:
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;
  void closeEvent(QCloseEvent* event) override;

 private:
  void add_docks();
  void add_file_menu();
  void add_view_menu();
  void add_shrinking_menu(QMenu& view_menu);
  void add_pipeline_menu();
  void add_tool_bar();
  void connect_messages();

  void open_paths(const QStringList& paths);
  void ask_and_open(InputDialog* dialog);
  void suit_pipeline_to_cubes();
  void load_pipeline(const QString& preset_or_path);
  void save_pipeline_as();
  void show_export_dialog();
  void show_title();
  void show_notices(const Waterfall& waterfall);
  void show_result(QString summary, const std::vector<std::string>& warnings);
  bool may_leave_edits();
  void show_error(const QString& sentence);

  Workspace& workspace_;
  PageArea* pages_;
  WaterfallChooser* chooser_;
  LabelTools* labels_ = nullptr;
  QMenu* presets_ = nullptr;
  QAction* select_ = nullptr;
  QAction* export_ = nullptr;
  QAction* deform_ = nullptr;
  QAction* roll_ = nullptr;
  QAction* previous_ = nullptr;
  QAction* next_ = nullptr;
  QString pipeline_path_ = "pipeline.yaml";
  std::vector<std::string> notices_;  ///< About the files, until there is a picture of them.
  bool told_of_part_ = false;
  bool error_is_of_stage_ = false;
};

}  // namespace rfiscope::gui
