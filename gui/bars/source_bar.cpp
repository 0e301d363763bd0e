#include "gui/bars/source_bar.h"

#include <QHBoxLayout>

#include "gui/text.h"

namespace rfiscope::gui {
namespace {

const Parameter& threshold() {
  static const Parameter parameter{
      .title = "Threshold",
      .initial = to_value(PredictionFiles::kUsualThreshold),
      .help = "The least prediction that counts as RFI. Save flags adds those to the labels.",
      .range = {-1e9, 1e9},
      .usual = Range{0, 1}};
  return parameter;
}

}  // namespace

SourceBar::SourceBar(Workspace& workspace)
    : workspace_(workspace), threshold_(new ParameterEditor(threshold(), "predictions")) {
  name_->setObjectName("source");
  name_->setTextFormat(Qt::PlainText);
  name_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  split_->setObjectName("split");
  split_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  close_->setObjectName("close source");
  close_->setText("Close");
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(8, 2, 4, 2);
  row->addWidget(name_, 1);
  row->addWidget(split_);
  row->addWidget(threshold_, 2);
  row->addWidget(close_);
  hide();

  connect(close_, &QToolButton::clicked, this, &SourceBar::close_source);
  connect(split_, &QComboBox::textActivated, this, [this](const QString& split) {
    workspace_.open_dataset(workspace_.subject().dataset->root() / split.toStdString());
  });
  connect(threshold_, &ParameterEditor::edited, this, [this](const Value& value) {
    workspace_.change_request([&](FrameRequest& request) {
      FrameSubject& subject = request.subject;
      if (!workspace_.shown_network()) {
        subject.threshold = value.numbers.front();
        return;
      }
      subject.network->threshold = value.numbers.front();
      subject.network->threshold_chosen = true;
    });
  });
  connect(&workspace, &Workspace::subject_changed, this, &SourceBar::refresh);
}

void SourceBar::close_source() {
  if (workspace_.subject().dataset) {
    workspace_.change_request([](FrameRequest& request) { request.subject.page = Page::channels; });
  } else {
    workspace_.open(workspace_.observation()->input(), {}, {}, workspace_.place());
  }
}

void SourceBar::refresh() {
  const std::shared_ptr<const Dataset>& dataset = workspace_.subject().dataset;
  const std::optional<PredictionFiles> predictions = workspace_.predictions();
  const std::optional<NetworkUse> use = workspace_.shown_network();
  close_->setVisible(!use);
  setVisible(dataset || use || (predictions && workspace_.subject().page == Page::channels));
  threshold_->setVisible(!dataset);
  split_->setVisible(dataset && !dataset->part().name.empty());
  if (use) {
    name_->setText(
        qt(suits(workspace_.pipeline(), use->network)
               ? fmt::format("Running {} on the {}", use->network.name(), use->network.processor())
               : fmt::format("Not the pipeline that {} learned from", use->network.name())));
    threshold_->display(to_value(use->threshold), {});
    return;
  }
  if (!dataset) {
    if (!predictions) return;
    name_->setText(qt(base_name(predictions->predictions)));
    threshold_->display(to_value(predictions->threshold), {});
    return;
  }
  name_->setText(qt(fmt::format("The dataset {}: images of {}", base_name(dataset->root()),
                                describe(dataset->part().layout))));
  split_->clear();
  for (const DatasetHeader::Part& part : dataset->header().parts) split_->addItem(qt(part.name));
  split_->setCurrentText(qt(dataset->part().name));
}

}  // namespace rfiscope::gui
