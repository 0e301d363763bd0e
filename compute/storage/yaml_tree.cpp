#include "storage/yaml_tree.h"

#include <yaml-cpp/exceptions.h>

#include <utility>

namespace rfiscope {

YamlTree::Node::Node(const YamlTree& tree, std::uint32_t index)
    : tree_(&tree),
      index_(tree.items_[index].kind == Kind::alias ? tree.items_[index].first : index) {}

YAML::Mark YamlTree::Node::mark() const {
  YAML::Mark place;
  place.line = static_cast<int>(tree_->items_[index_].line);
  return place;
}

std::string YamlTree::Node::text() const {
  if (kind() != Kind::scalar) return {};
  const Item& item = tree_->items_[index_];
  return {tree_->letters_.begin() + item.first, tree_->letters_.begin() + item.end};
}

auto YamlTree::Node::children() const -> std::vector<Node> {
  if (kind() != Kind::list && kind() != Kind::map) return {};
  return tree_->nodes_in(tree_->items_[index_].first, tree_->items_[index_].end);
}

auto YamlTree::Node::operator[](const std::string& key) const -> std::optional<Node> {
  const std::vector<Node> all = kind() == Kind::map ? children() : std::vector<Node>();
  for (std::size_t i = 0; i < all.size(); i += 2) {
    if (all[i].text() == key) return all[i + 1];
  }
  return std::nullopt;
}

auto YamlTree::nodes_in(std::size_t first, std::size_t end) const -> std::vector<Node> {
  std::vector<Node> nodes;
  while (first < end) {
    const Item& item = items_[first];
    nodes.emplace_back(*this, first);
    first = item.kind == Kind::list || item.kind == Kind::map ? item.end : first + 1;
  }
  return nodes;
}

auto YamlTree::add(Kind kind, Mark place, YAML::anchor_t anchor) -> Item& {
  if (anchor != YAML::NullAnchor) {
    anchors_.resize(std::max(anchors_.size(), anchor + 1));
    anchors_[anchor] = items_.size();
  }
  const auto next = static_cast<std::uint32_t>(items_.size() + 1);
  return items_.emplace_back(Item{kind, static_cast<std::uint32_t>(place.line), next, next});
}

/// At a stray comma, yaml-cpp would begin empty documents until memory runs out.
void YamlTree::OnDocumentStart(Mark start) {
  if (std::exchange(last_start_, start.pos) == start.pos)
    throw YAML::ParserException(start, "unexpected character");
}

void YamlTree::OnAlias(Mark place, YAML::anchor_t anchor) {
  add(Kind::alias, place, YAML::NullAnchor).first = anchors_.at(anchor);
}

void YamlTree::OnScalar(Mark place, Text /*tag*/, YAML::anchor_t anchor, Text value) {
  Item& item = add(Kind::scalar, place, anchor);
  item.first = letters_.size();
  letters_.insert(letters_.end(), value.begin(), value.end());
  item.end = letters_.size();
}

void YamlTree::OnSequenceEnd() {
  open_.back()->end = items_.size();
  open_.pop_back();
}

}  // namespace rfiscope
