// The command line's reading and selection options, as a form.

#pragma once

#include <QCheckBox>
#include <QComboBox>
#include <QDialog>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>

#include "observation/observation.h"

namespace rfiscope::gui {

class InputDialog : public QDialog {
  Q_OBJECT

 public:
  InputDialog(const Observation& observation, QWidget* parent);
  /// Asks which arrays to read from an HDF5 file of unknown layout.
  InputDialog(Input input, const std::vector<ArrayUnnamed::Offer>& offers, QWidget* parent);

  const Input& input() const { return input_; }
  void accept() override;

 private:
  InputDialog(Input input, const QString& title, QWidget* parent);

  /// `name` is the option's, and becomes the objectName. `target` follows what is typed.
  QLineEdit* add_text(const QString& title, const QString& name, const QString& hint,
                      std::string& target);
  /// Each entry is a pair of the text shown and the value stored in `target`.
  void add_choice(const QString& title, const QString& name,
                  const std::vector<std::pair<std::string, std::string>>& entries,
                  std::string& target);
  void add_axes();
  void add_labels();
  void add_selection(std::span<const Catalogue* const> files);
  void add_buttons();

  Input input_;
  QFormLayout* form_ = new QFormLayout(this);
  QLabel* problem_ = new QLabel;
};

}  // namespace rfiscope::gui
