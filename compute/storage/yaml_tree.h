// A YAML document in about twice the memory of its text. yaml-cpp's own nodes take fifty times.

#pragma once

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/mark.h>

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

namespace rfiscope {

/// A parser fills it as an event handler. Aliases stay references, as in yaml-cpp.
class YamlTree : public YAML::EventHandler {
 public:
  enum class Kind : std::uint8_t { null, scalar, list, map, alias };

  /// It must not outlive the tree.
  class Node {
   public:
    Node(const YamlTree& tree, std::uint32_t index);

    Kind kind() const { return tree_->items_[index_].kind; }
    YAML::Mark mark() const;
    /// Empty unless it is a scalar.
    std::string text() const;
    /// Returns a list's entries, or a map's keys and values in turn.
    std::vector<Node> children() const;
    /// Returns a map's value for a key.
    std::optional<Node> operator[](const std::string& key) const;

   private:
    const YamlTree* tree_;
    std::uint32_t index_;
  };

  std::vector<Node> documents() const { return nodes_in(0, items_.size()); }

 private:
  /// Items are in the order of the text. `first` and `end` bound a scalar's letters, or the items
  /// within a list or a map. An alias has its target in `first`.
  struct Item {
    Kind kind : 3;
    std::uint32_t line : 29;
    std::uint32_t first;
    std::uint32_t end;
  };

  using Mark = const YAML::Mark&;
  using Text = const std::string&;

  void OnDocumentStart(Mark start) override;
  void OnDocumentEnd() override {}
  void OnNull(Mark place, YAML::anchor_t anchor) override { add(Kind::null, place, anchor); }
  void OnAlias(Mark place, YAML::anchor_t anchor) override;
  void OnScalar(Mark place, Text tag, YAML::anchor_t anchor, Text value) override;
  void OnSequenceStart(Mark place, Text /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open_.push_back(&add(Kind::list, place, anchor));
  }
  void OnMapStart(Mark place, Text /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open_.push_back(&add(Kind::map, place, anchor));
  }
  void OnSequenceEnd() override;
  void OnMapEnd() override { OnSequenceEnd(); }

  Item& add(Kind kind, Mark place, YAML::anchor_t anchor);
  std::vector<Node> nodes_in(std::size_t first, std::size_t end) const;

  std::deque<Item> items_;
  std::deque<char> letters_;
  std::vector<std::uint32_t> anchors_;
  std::vector<Item*> open_;
  int last_start_ = -1;
};

}  // namespace rfiscope
