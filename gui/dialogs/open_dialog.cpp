#include "gui/dialogs/open_dialog.h"

#include <QHeaderView>
#include <QTreeView>

#include <algorithm>

namespace rfiscope::gui {
namespace {

bool holds_data(const QString& path) {
  const QDir directory(path);
  return directory.exists("table.dat") || directory.exists("metadata.json");
}

}  // namespace

OpenDialog::OpenDialog(QWidget* parent, const QString& title) : QFileDialog(parent, title) {
  // A desktop's own dialog takes either files or directories, never both.
  setOption(DontUseNativeDialog);
  setFileMode(ExistingFiles);
  if (const auto* list = findChild<QTreeView*>()) {
    constexpr int kSizeColumn = 1;
    list->header()->resizeSection(kSizeColumn, fontMetrics().horizontalAdvance("  1000.00 MiB  "));
  }
  connect(this, &QFileDialog::directoryEntered, this, [this](const QString& path) {
    if (!holds_data(path)) return;
    // The next dialog starts where this one ends.
    setDirectory(path + "/..");
    finish({path});
  });
}

QStringList OpenDialog::ask(QWidget* parent, const QString& title) {
  OpenDialog dialog(parent, title);
  dialog.exec();
  return dialog.chosen_;
}

void OpenDialog::accept() {
  const QStringList paths = selectedFiles();
  const auto is_whole = [](const QString& path) {
    return QFileInfo(path).isFile() || holds_data(path);
  };
  // Qt's own enters a plain directory, or says what is missing.
  !paths.empty() && std::ranges::all_of(paths, is_whole) ? finish(paths) : QFileDialog::accept();
}

void OpenDialog::finish(const QStringList& paths) {
  chosen_ = paths;
  done(Accepted);
}

}  // namespace rfiscope::gui
