#include "config/yaml_limits.h"

#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <sstream>
#include <utility>

namespace rfiscope {
namespace {

constexpr std::size_t kDeepest = 64;
constexpr std::int64_t kMostRepeated = 1'000'000;

bool survives_saving(const std::string& text) {
  if (std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; })) return true;
  YAML::Emitter out;
  out << YAML::DoubleQuoted << text;
  return YAML::Load(out.c_str()).Scalar() == text;
}

/// Counts values as a reader will meet them, with every alias written out.
class Census final : public YAML::EventHandler {
 public:
  void OnDocumentStart(const YAML::Mark& place) override {
    // At a stray comma yaml-cpp finds empty documents without end.
    if (std::exchange(document_start_, place.pos) == place.pos)
      throw YAML::ParserException(place, "a value is missing");
    sizes_.clear();
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& /*place*/, YAML::anchor_t anchor) override { count(anchor, 1); }
  void OnScalar(const YAML::Mark& place, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& text) override {
    if (!survives_saving(text)) refuse(place, "this is not UTF-8 text; save the file as that.");
    count(anchor, 1 + std::ssize(text) / 16);
  }

  void OnAlias(const YAML::Mark& place, YAML::anchor_t anchor) override {
    if (!sizes_.contains(anchor)) refuse(place, "an alias stands within its own anchor.");
    values_ += sizes_[anchor];
    repeated_ += sizes_[anchor];
    if (repeated_ > kMostRepeated)
      refuse(place, fmt::format("its aliases repeat more than {} values.", kMostRepeated));
  }

  void OnSequenceStart(const YAML::Mark& place, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(place, anchor);
  }
  void OnMapStart(const YAML::Mark& place, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(place, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Collection {
    YAML::anchor_t anchor;
    std::int64_t values_before;
  };

  [[noreturn]] static void refuse(const YAML::Mark& place, const std::string& clause) {
    throw YAML::RepresentationException(place, clause);
  }

  void count(YAML::anchor_t anchor, std::int64_t size) {
    values_ += size;
    if (anchor != YAML::NullAnchor) sizes_[anchor] = size;
  }

  void open(const YAML::Mark& place, YAML::anchor_t anchor) {
    if (open_.size() == kDeepest)
      refuse(place, fmt::format("it is nested more than {} deep.", kDeepest));
    open_.push_back({anchor, values_});
  }

  void close() {
    const auto [anchor, values_before] = open_.back();
    open_.pop_back();
    count(anchor, 1 + std::exchange(values_, values_before) - values_before);
  }

  int document_start_ = -1;
  std::int64_t values_ = 0;
  std::int64_t repeated_ = 0;
  std::vector<Collection> open_;
  std::map<YAML::anchor_t, std::int64_t> sizes_;
};

}  // namespace

void require_modest_yaml(const std::string& text) {
  std::istringstream stream(text);
  YAML::Parser parser(stream);
  for (Census census; parser.HandleNextDocument(census);) {
  }
}

}  // namespace rfiscope
