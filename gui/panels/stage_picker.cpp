#include "gui/panels/stage_picker.h"

#include <QCoreApplication>
#include <QKeyEvent>
#include <QScreen>
#include <QVBoxLayout>

#include <algorithm>
#include <map>

#include "gui/panels/stage_words.h"
#include "gui/text.h"
#include "gui/widgets/controls.h"
#include "stages/roles.h"

namespace rfiscope::gui {
namespace {

/// Returns 0 unless each of the words is in the kind's names or help, and more the better they fit.
int fit_of(const StageType& kind, const QString& typed) {
  const QString title = qt(kind.title);
  const QString names = title + ' ' + qt(kind.name);
  const auto has_all = [&](const QString& text) {
    return std::ranges::all_of(typed.split(' ', Qt::SkipEmptyParts), [&](const QString& word) {
      return text.contains(word, Qt::CaseInsensitive);
    });
  };
  if (title.compare(typed.trimmed(), Qt::CaseInsensitive) == 0) return 3;
  return has_all(names) ? 2 : has_all(names + ' ' + qt(kind.help)) ? 1 : 0;
}

}  // namespace

StagePicker::StagePicker(std::span<const StageType* const> kinds, QWidget& button)
    : QFrame(&button, Qt::Popup),
      kinds_(kinds),
      help_(make_paragraph("stage help", QPalette::PlaceholderText)) {
  const int line = fontMetrics().height();
  setAttribute(Qt::WA_DeleteOnClose);
  setFrameStyle(QFrame::Box | QFrame::Sunken);
  search_->setObjectName("search");
  search_->setPlaceholderText("Search, such as median");
  search_->installEventFilter(this);
  list_->setFrameShape(QFrame::NoFrame);
  list_->setFocusPolicy(Qt::NoFocus);
  list_->setMouseTracking(true);
  help_->setAlignment(Qt::AlignTop);
  help_->setFixedHeight(5 * line);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(6, 6, 6, 6);
  for (QWidget* part : std::array<QWidget*, 3>{search_, list_, help_}) column->addWidget(part);

  connect(search_, &QLineEdit::textChanged, this, &StagePicker::list_matches);
  connect(search_, &QLineEdit::returnPressed, this, [this] { pick(list_->currentItem()); });
  connect(list_, &QListWidget::itemClicked, this, &StagePicker::pick);
  connect(list_, &QListWidget::itemEntered, this, [this](QListWidgetItem* item) {
    if (kind_of(item) != nullptr) list_->setCurrentItem(item);
  });
  connect(list_, &QListWidget::currentItemChanged, this, [this](const QListWidgetItem* item) {
    help_->setText(kind_of(item) != nullptr ? qt(kind_of(item)->help)
                                            : "Nothing fits those words.");
  });
  list_matches();

  const QRect room = button.screen()->availableGeometry();
  QRect place(
      button.mapToGlobal(button.rect().bottomLeft()),
      QSize(22 * line, 9 * line + list_->count() * (line + 5)).boundedTo(room.size() * 0.8));
  place.moveRight(std::min(place.right(), room.right()));
  place.moveBottom(std::min(place.bottom(), room.bottom()));
  setGeometry(place);
  show();
  search_->setFocus();
}

void StagePicker::list_matches() {
  std::map<Topic, std::vector<int>> by_topic;
  for (int index = 0; index < std::ssize(kinds_); ++index) {
    if (fit_of(*kinds_[index], search_->text()) > 0)
      by_topic[topic_of(*kinds_[index])].push_back(index);
  }
  list_->clear();
  QListWidgetItem* best = nullptr;
  const auto add = [this](const QString& text) {
    auto* item = new QListWidgetItem(text, list_);
    item->setSizeHint({0, fontMetrics().height() + 5});
    return item;
  };
  for (const auto& [topic, members] : by_topic) {
    const bool are_steps = kinds_.front()->apply == nullptr;
    if (!are_steps) add(title_of(topic).toUpper())->setFlags(Qt::NoItemFlags);
    for (const int index : members) {
      QListWidgetItem* item = add("   " + qt(kinds_[index]->title));
      item->setData(Qt::UserRole, index);
      if (best == nullptr ||
          fit_of(*kinds_[index], search_->text()) > fit_of(*kind_of(best), search_->text()))
        best = item;
    }
  }
  list_->setCurrentItem(best);
}

const StageType* StagePicker::kind_of(const QListWidgetItem* item) const {
  return item != nullptr && item->data(Qt::UserRole).isValid()
             ? kinds_[item->data(Qt::UserRole).toInt()]
             : nullptr;
}

void StagePicker::pick(const QListWidgetItem* item) {
  const StageType* kind = kind_of(item);
  if (kind == nullptr) return;
  close();
  emit picked(*kind);
}

bool StagePicker::eventFilter(QObject* /*watched*/, QEvent* event) {
  const int key = event->type() == QEvent::KeyPress ? static_cast<QKeyEvent*>(event)->key() : 0;
  if (key != Qt::Key_Up && key != Qt::Key_Down) return false;
  QCoreApplication::sendEvent(list_, event);
  return true;
}

}  // namespace rfiscope::gui
