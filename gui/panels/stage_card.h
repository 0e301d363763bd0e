// The card of one stage or step. A stage is one line until it is unfolded to show its keys.

#pragma once

#include <QCheckBox>
#include <QFrame>
#include <QMenu>
#include <QVBoxLayout>

#include "core/stage_type.h"
#include "engine/plan.h"
#include "gui/widgets/controls.h"

namespace rfiscope::gui {

/// Its controls are named `path` plus ".enabled", ".fold", ".output", ".more", ".rare" or a key.
class StageCard : public QFrame {
  Q_OBJECT

 public:
  StageCard(const Stage& stage, QString path);

  void display(const Stage& stage, const StageInput& input);
  void set_unfolded(bool unfolded);
  /// Shows or hides the keys that are seldom needed, its steps' too.
  void show_rare_keys(bool shown);
  /// An empty sentence hides the notice.
  void set_notice(const QString& sentence, const QColor& colour);
  /// Shows a few grey words beside the stage's name, in place of its summary.
  void set_tag(const QString& words);
  void set_shown(bool shown) { output_->setChecked(shown); }

  const Stage& stage() const { return stage_; }
  QLabel& notice() const { return *notice_; }
  QMenu& menu() { return *menu_; }

 signals:
  void edited(const Stage& stage);
  /// The user has asked to see this stage's output, or to stop seeing it.
  void picked(bool shown);
  void refused(const QString& sentence);

 protected:
  void mousePressEvent(QMouseEvent* event) override;
  void paintEvent(QPaintEvent* event) override;

 private:
  bool is_step() const { return stage_.type->apply == nullptr; }
  QLayout* make_header();
  /// The editors are made only when they are first seen, since making them all takes long.
  void make_body();
  QWidget* make_editor(const Parameter& parameter);
  void edit(const Parameter& parameter, const Value& value);
  void refresh();

  Stage stage_;
  QString path_;
  StageInput input_{.layout = {}};
  bool unfolded_;
  bool shows_rare_keys_ = false;
  QString tag_words_;
  QVBoxLayout* column_ = new QVBoxLayout(this);
  QCheckBox* switch_ = new QCheckBox;
  QToolButton* fold_ = nullptr;
  ElidedLabel* tag_ = nullptr;
  QToolButton* output_ = nullptr;
  QToolButton* more_ = nullptr;
  QMenu* menu_ = new QMenu(this);
  QLabel* notice_;
  QWidget* body_ = nullptr;
  std::vector<std::function<void()>> refreshers_;
};

}  // namespace rfiscope::gui
