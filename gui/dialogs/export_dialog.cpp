#include "gui/dialogs/export_dialog.h"

#include <QDialogButtonBox>
#include <QFileDialog>
#include <QMessageBox>
#include <QPointer>
#include <QPushButton>

#include "core/text.h"
#include "dataset/staging_directory.h"
#include "gui/text.h"
#include "stages/roles.h"
#include "workflows/forecast.h"

namespace rfiscope::gui {
namespace {

std::string outcome_of(const ExportPlan& plan, const Recipe& recipe) {
  std::vector<std::string> counts;
  counts.reserve(plan.header.parts.size());
  for (const DatasetHeader::Part& part : plan.header.parts)
    counts.push_back(count_of(part.images, "image") +
                     (part.name.empty() ? "" : " in " + part.name));
  return fmt::format("{}{} of {}, {}{}.", plan.plan.state.may_drop ? "At most " : "",
                     list_of(counts, "and"), describe(plan.plan.layouts.front()),
                     size_in_words(plan.header.bytes()), recipe.storage.gzip ? " before gzip" : "");
}

Path flags_beside(const Path& dataset, const Observation& observation) {
  Path path = dataset.has_filename() ? dataset : dataset.parent_path();
  if (path.extension() == ".h5" || path.extension() == ".hdf5") path.replace_extension();
  return path.concat(".flags" + flags_ending(observation));
}

}  // namespace

ExportDialog::ExportDialog(Workspace& workspace, BackgroundJobs& jobs, QWidget* parent)
    : QDialog(parent), workspace_(workspace), jobs_(jobs) {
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
  add_storage(*form);
  add_sampling(*form);
  form->addRow("Output", where);
  flags_->setObjectName("flags");
  // Injected RFI is not in the files, so its labels are no flags of theirs.
  flags_->setEnabled(!has_enabled(workspace.pipeline(), Role::injects_rfi));
  flags_->setChecked(flags_->isEnabled() && has_enabled(workspace.pipeline(), Role::finds_rfi));
  form->addRow("", flags_);
  resume_->setObjectName("resume");
  resume_->setChecked(true);
  form->addRow("", resume_);
  form->addRow(forecast_);
  form->addRow(buttons);
  start_->setDefault(true);  // Only works once the button is in the dialog.
  connect(browser, &QPushButton::clicked, this, &ExportDialog::browse);
  for (QComboBox* box : {scope_, format_, split_by_})
    connect(box, &QComboBox::currentIndexChanged, this, &ExportDialog::show_forecast);
  for (QCheckBox* box : {gzip_, half_, inference_})
    connect(box, &QCheckBox::toggled, this, &ExportDialog::show_forecast);
  connect(split_, &QLineEdit::textChanged, this, &ExportDialog::show_forecast);
  connect(output_, &QLineEdit::textChanged, this, &ExportDialog::show_room);
  connect(most_, &QSpinBox::valueChanged, this, &ExportDialog::show_forecast);
  connect(buttons, &QDialogButtonBox::accepted, this, &ExportDialog::accept);
  connect(buttons, &QDialogButtonBox::rejected, this, &ExportDialog::reject);
  const auto say = [this](const QString& sentence) { show_shares(sentence.toStdString()); };
  connect(&jobs.forecaster(), &Worker::failed, this, say);
  connect(&jobs.forecaster(), &Worker::gpu_failed, this, say);
  // If other files finish opening meanwhile, the baselines on offer are out of date.
  connect(&workspace, &Workspace::observation_changed, this, &ExportDialog::reject);
  show_forecast();
}

void ExportDialog::add_scopes() {
  Selection selection = workspace_.observation()->input().selection;
  const auto add = [&](const std::string& name) {
    scopes_.push_back(selection);
    scope_->addItem(qt(name));
  };
  add("All");
  const WaterfallGroup& shown = workspace_.observation()->groups()[workspace_.chosen().group];
  if (shown.baseline.ant2 < 0) return;
  selection.baseline = name_of(shown.baseline);
  const std::string baseline = "Baseline " + workspace_.observation()->title_of(shown);
  add(baseline);

  // Stages that combine polarisations would give one polarisation other labels than are shown.
  if (baseline_stages(workspace_.pipeline()) > 0) return;
  const std::string& pol = shown.pols[workspace_.chosen().pol].name;
  (selection.stokes.empty() ? selection.pol : selection.stokes) = pol;
  selection.spw = std::to_string(shown.spw);
  add(fmt::format("{}, {}, window {}", baseline, pol, shown.spw));
}

void ExportDialog::add_storage(QFormLayout& form) {
  format_->setObjectName("format");
  format_->addItems(
      {"hdf5: one file", "torch: a directory, as SAM-RFI trains on", "npy: a directory of arrays"});
  gzip_->setObjectName("gzip");
  half_->setObjectName("float16");
  connect(format_, &QComboBox::currentIndexChanged, this, [this](int index) {
    const auto format = static_cast<Storage::Format>(index);
    gzip_->setEnabled(format == Storage::Format::hdf5);
    half_->setEnabled(format != Storage::Format::torch);
    QString path = output_->text();
    if (path.endsWith(".h5")) path.chop(3);
    output_->setText(format == Storage::Format::hdf5 ? path + ".h5" : path);
  });
  auto* row = new QHBoxLayout;
  row->addWidget(format_, 1);
  row->addWidget(gzip_);
  row->addWidget(half_);
  form.addRow("Format", row);
}

void ExportDialog::add_sampling(QFormLayout& form) {
  split_->setObjectName("splits");
  split_->setPlaceholderText("none; or such as train=0.8,val=0.1,test=0.1");
  split_by_->setObjectName("split by");
  for (const char* way : Splitting::kByNames) split_by_->addItem(QString("by ") + way);
  auto* splitting = new QHBoxLayout;
  splitting->addWidget(split_, 1);
  splitting->addWidget(split_by_);
  form.addRow("Split", splitting);

  most_->setObjectName("most");
  most_->setRange(0, INT32_MAX);
  most_->setSpecialValueText("all");
  shuffle_->setObjectName("shuffle");
  auto* drawing = new QHBoxLayout;
  drawing->addWidget(most_);
  drawing->addWidget(shuffle_, 1);
  form.addRow("Images", drawing);
  inference_->setObjectName("inference");
  form.addRow("", inference_);
}

Recipe ExportDialog::recipe() const {
  Recipe recipe{.storage = {static_cast<Storage::Format>(format_->currentIndex()),
                            gzip_->isEnabled() && gzip_->isChecked(),
                            half_->isEnabled() && half_->isChecked()},
                .shuffle = shuffle_->isChecked()};
  if (!split_->text().trimmed().isEmpty())
    recipe.splitting = {Splitting::parse_shares(split_->text().toStdString()),
                        static_cast<Splitting::By>(split_by_->currentIndex())};
  if (most_->value() > 0) recipe.most = most_->value();
  return recipe;
}

Pipeline ExportDialog::pipeline() const {
  return inference_->isChecked() ? for_inference(workspace_.pipeline()) : workspace_.pipeline();
}

Path ExportDialog::output() const {
  QString path = output_->text();
  if (path.startsWith("~/")) path.replace(0, 1, QDir::homePath());
  return path.toStdString();
}

std::optional<Path> ExportDialog::flags_path() const {
  if (!flags_->isChecked()) return std::nullopt;
  return flags_beside(output(), *workspace_.observation());
}

void ExportDialog::browse() {
  const QString path =
      QFileDialog::getSaveFileName(this, windowTitle(), output_->text(),
                                   format_->currentIndex() == 0 ? "HDF5 (*.h5 *.hdf5)" : "",
                                   nullptr, QFileDialog::DontConfirmOverwrite);
  if (!path.isEmpty()) output_->setText(path);
}

void ExportDialog::show_forecast() {
  const int number = ++forecasts_;
  Input input = workspace_.observation()->input();
  input.selection = scopes_[scope_->currentIndex()];
  ExportOptions options{.memory = {input.memory}};
  try {
    options.recipe = recipe();
  } catch (const std::exception& problem) {
    jobs_.forecaster().cancel();
    show_outcome(problem.what(), false);
    return;
  }
  shares_ = "Counting the valid and the labelled samples…";
  show_outcome(start_->isEnabled() ? outcome_ : "", true);

  jobs_.forecaster().submit([=, this, &worker = jobs_.forecaster(), alive = QPointer(this),
                             stages = pipeline(), edits = workspace_.edits().edits(),
                             maker = workspace_.maker()](
                                const Progress& progress) mutable -> Worker::Continuation {
    options.edits = *edits;
    Observation observation(input, progress);
    try {
      const ExportPlan plan =
          plan_export(observation, observation.groups(), stages, options.recipe, *edits);
      worker.post([=, this, outcome = outcome_of(plan, options.recipe), warnings = plan.warnings] {
        if (alive && number == forecasts_) show_outcome(outcome, true, warnings);
      });
    } catch (const Error& problem) {
      return [this, sentence = std::string(problem.what())] { show_outcome(sentence, false); };
    }
    return [this, text = forecast_shares(observation, stages, *maker(), options, progress)] {
      show_shares(text);
    };
  });
}

void ExportDialog::show_outcome(const std::string& outcome, bool possible,
                                const std::vector<std::string>& warnings) {
  outcome_ = outcome;
  warnings_.clear();
  for (const std::string& warning : warnings) warnings_ += "\n" + warning;
  start_->setEnabled(possible);
  show_room();
}

void ExportDialog::show_shares(const std::string& text) {
  shares_ = text;
  show_room();
}

void ExportDialog::show_room() {
  flags_->setText(
      "Also save the selection's flags, as " +
      qt(flags_beside(output(), *workspace_.observation()).filename().string()).replace('&', "&&"));
  std::error_code unknown;
  const Path staging = StagingDirectory::directory_for(output());
  resume_->setVisible(std::filesystem::exists(staging, unknown));
  const auto room =
      std::filesystem::space(std::filesystem::absolute(staging, unknown).parent_path(), unknown);
  const std::string disk = unknown
                               ? " There is no such directory."
                               : fmt::format(" The disk has {} free.",
                                             size_in_words(static_cast<double>(room.available)));
  forecast_->setText(
      qt(start_->isEnabled() ? outcome_ + disk + "\n" + shares_ + warnings_ : outcome_));
  if (isVisible()) forecast_->setMinimumHeight(forecast_->heightForWidth(forecast_->width()));
}

void ExportDialog::done(int result) {
  jobs_.forecaster().cancel();
  QDialog::done(result);
}

void ExportDialog::accept() {
  const bool exists = QFileInfo::exists(qt(output().string()));
  QStringList taken;
  for (const Path& path : {output(), flags_path().value_or(Path())}) {
    if (QFileInfo::exists(qt(path.string()))) taken << qt(path.string());
  }
  if (!taken.empty()) {
    QMessageBox question(QMessageBox::Question, windowTitle(),
                         taken.join(" and ") +
                             (taken.size() == 1 ? " exists. Replace it?" : " exist. Replace them?"),
                         QMessageBox::Yes | QMessageBox::No, this);
    question.setTextFormat(Qt::PlainText);
    question.setDefaultButton(QMessageBox::No);
    if (question.exec() != QMessageBox::Yes || !isVisible()) return;
  }
  jobs_.start_export(scopes_[scope_->currentIndex()], pipeline(),
                     {.output = output(),
                      .existing = exists ? IfExists::replace : IfExists::keep,
                      .recipe = recipe(),
                      .resume = resume_->isVisible() && resume_->isChecked(),
                      .for_inference = inference_->isChecked()},
                     flags_path());
  QDialog::accept();
}

}  // namespace rfiscope::gui
