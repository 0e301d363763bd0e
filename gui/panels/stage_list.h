// The cards of a pipeline's stages, or of a stage's steps, and a button that adds one.

#pragma once

#include <QVBoxLayout>

#include <span>

#include "core/stage_type.h"
#include "engine/plan.h"

namespace rfiscope::gui {

class StageCard;

class StageList : public QWidget {
  Q_OBJECT

 public:
  /// `path` names the stage that owns these steps, and is empty for a pipeline's stages.
  StageList(std::span<const StageType* const> kinds, QString path);

  /// `inputs` describes each stage's input. Stages beyond its end use its last entry.
  void display(const std::vector<Stage>& stages, std::span<const StageInput> inputs);
  std::span<StageCard* const> cards() const { return cards_; }

 signals:
  void edited(const std::vector<Stage>& stages);
  /// The stage whose output is to be shown.
  void picked(std::optional<int> stage);
  void refused(const QString& sentence);

 private:
  void rearrange();
  StageCard* make_card(const Stage& stage);
  int index_of(const StageCard* card) const;
  void insert(const StageType& kind);
  void edit(const std::function<void(std::vector<Stage>&)>& change);

  QString path_;
  std::vector<Stage> stages_;
  std::vector<StageCard*> cards_;
  std::vector<QWidget*> headings_;
  QVBoxLayout* column_ = new QVBoxLayout(this);
};

}  // namespace rfiscope::gui
