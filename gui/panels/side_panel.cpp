#include "gui/panels/side_panel.h"

#include <QApplication>

#include "gui/panels/antenna_panel.h"
#include "gui/panels/channel_panel.h"
#include "gui/panels/display_panel.h"
#include "gui/panels/network_panel.h"
#include "gui/panels/pipeline_panel.h"
#include "gui/panels/yaml_panel.h"
#include "gui/widgets/controls.h"

namespace rfiscope::gui {
namespace {

QWidget* make_findings(Workspace& workspace, BackgroundJobs& jobs, PageArea& pages,
                       WaterfallChooser& chooser) {
  auto* antennas = new AntennaPanel(workspace, pages.banner());
  auto* channels = new ChannelPanel(workspace, jobs);
  QObject::connect(antennas, &AntennaPanel::antenna_picked, &chooser, [&](int antenna) {
    pages.show_page(Page::channels);
    chooser.show_antenna(antenna);
  });
  QObject::connect(channels, &ChannelPanel::channel_picked, &pages,
                   [&](int channel) { pages.go_to(channel); });
  QObject::connect(channels, &ChannelPanel::said, &pages, [&](const QString& sentence) {
    pages.banner().say(sentence, Banner::Kind::news);
  });
  auto* both = new QWidget;
  auto* column = new QVBoxLayout(both);
  column->setContentsMargins(6, 2, 6, 6);
  column->addWidget(antennas, 2);
  column->addWidget(channels, 3);
  // The tables shrink before the panel scrolls.
  for (QTableWidget* table : both->findChildren<QTableWidget*>()) {
    table->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    table->setMinimumHeight(6 * table->fontMetrics().height());
  }
  return make_scrolling(both);
}

}  // namespace

SidePanel::SidePanel(Workspace& workspace, BackgroundJobs& jobs, PageArea& pages,
                     PipelineActions& pipelines, WaterfallChooser& chooser,
                     const QList<QAction*>& display_switches) {
  setDocumentMode(true);
  setUsesScrollButtons(false);
  tabBar()->setObjectName("panels");
  tabBar()->setFocusPolicy(Qt::NoFocus);
  auto* stages = new PipelinePanel(workspace, {&pipelines.presets(), &pipelines.saving()},
                                   pipelines.new_draw());
  addTab(stages, "Pipeline");
  addTab(make_scrolling(new DisplayPanel(workspace, display_switches)), "Display");
  const int findings = addTab(make_findings(workspace, jobs, pages, chooser), "Findings");
  addTab(new YamlPanel(workspace), "YAML");

  connect(stages, &PipelinePanel::refused, &pages,
          [&](const QString& sentence) { pages.banner().say(sentence, Banner::Kind::error); });
  connect(&pipelines, &PipelineActions::flagger_switched_on, stages, &PipelinePanel::unfold);
  // Choosing the Findings tab shows the Overview page, and the reverse.
  connect(this, &QTabWidget::currentChanged, &pages, [&pages, findings](int tab) {
    if (tab == findings) pages.show_page(Page::overview);
  });
  connect(&workspace, &Workspace::subject_changed, this,
          [this, &workspace, &pages, findings, before = Page::channels]() mutable {
            const Page page = workspace.subject().page;
            if (std::exchange(before, page) == page) return;
            if (page == Page::overview) setCurrentIndex(findings);
            if (page == Page::overview || currentIndex() != findings) return;
            // Otherwise the focus would pass to a control of the next tab, with the arrow keys.
            if (isAncestorOf(QApplication::focusWidget())) pages.view().setFocus();
            setCurrentIndex(0);
          });
}

void SidePanel::add_network_tab(Workspace& workspace, NetworkJobs& jobs, NetworkActions& actions,
                                PageArea& pages) {
  const int tab = insertTab(
      count() - 1, make_scrolling(new NetworkPanel(workspace, jobs, actions, pages)), "Train");
  connect(&actions, &NetworkActions::panel_wanted, this, [=, this] { setCurrentIndex(tab); });
}

QSize SidePanel::sizeHint() const {
  return {fontMetrics().horizontalAdvance('0') * 42, 600};
}

}  // namespace rfiscope::gui
