#pragma once

#include <QGridLayout>
#include <QWidget>

#include "core/declaration.h"

namespace rfiscope::gui {

/// The labelled controls for one parameter, chosen from its declaration. Each control is named as
/// in `--set`, such as "deform.rotate.angle", with ".0" or ".1" for the parts of a pair.
class ParameterEditor : public QWidget {
  Q_OBJECT

 public:
  ParameterEditor(const Parameter& parameter, QString path);

  /// `image` is the shape that the stage is given.
  void display(const Value& value, Shape image);

 signals:
  void edited(const Value& value);
  void refused(const QString& sentence);

 private:
  void add_flag();
  void add_choice();
  void add_subset();
  void add_number_list();
  void add_numbers();
  void add_automatic();
  /// Returns the row's label.
  QWidget* add_row(const QString& label, QWidget* control);
  std::vector<std::string> words() const;
  std::vector<std::string> members() const;
  void submit(const std::vector<std::string>& words);

  const Parameter& parameter_;
  QString path_;
  Value value_;
  Shape image_{1, 1};
  QGridLayout* grid_ = new QGridLayout(this);
  std::vector<std::function<void()>> refreshers_;
};

}  // namespace rfiscope::gui
