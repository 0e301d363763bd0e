// Tables that look and select like lists.

#pragma once

#include <QHeaderView>
#include <QTableWidget>

namespace rfiscope::gui {

/// The table must have its columns already.
inline void make_plain(QTableView& table, int stretched_column) {
  table.setFrameShape(QFrame::NoFrame);
  table.setShowGrid(false);
  table.setWordWrap(false);
  table.setTabKeyNavigation(false);
  table.setTextElideMode(Qt::ElideRight);
  table.setEditTriggers(QTableView::NoEditTriggers);
  table.setSelectionBehavior(QTableView::SelectRows);
  table.setSelectionMode(QTableView::SingleSelection);
  table.setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  table.verticalHeader()->hide();
  table.verticalHeader()->setMinimumSectionSize(1);
  table.verticalHeader()->setDefaultSectionSize(table.fontMetrics().height() + 3);
  table.horizontalHeader()->setHighlightSections(false);
  table.horizontalHeader()->setSectionResizeMode(stretched_column, QHeaderView::Stretch);
}

/// The last cell is text, which its tooltip has in full, and the others are aligned as numbers.
inline void fill_row(QTableWidget& table, int row, const QStringList& cells) {
  for (int column = 0; column < cells.size(); ++column) {
    auto* item = new QTableWidgetItem(cells[column]);
    const bool is_text = column + 1 == cells.size();
    item->setTextAlignment(Qt::AlignVCenter | (is_text ? Qt::AlignLeft : Qt::AlignRight));
    if (is_text && !cells[column].isEmpty())
      item->setToolTip("<p>" + cells[column].toHtmlEscaped() + "</p>");
    table.setItem(row, column, item);
  }
}

/// Makes each column but the last as wide as its longest text.
inline void fit_columns(QTableWidget& table) {
  for (int column = 0; column + 1 < table.columnCount(); ++column) {
    const QFontMetrics metrics = table.fontMetrics();
    int width = metrics.horizontalAdvance(table.horizontalHeaderItem(column)->text());
    for (int row = 0; row < table.rowCount(); ++row)
      width = std::max(width, metrics.horizontalAdvance(table.item(row, column)->text()));
    table.setColumnWidth(column, width + 9);
  }
}

}  // namespace rfiscope::gui
