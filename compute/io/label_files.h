#pragma once

#include "io/formats/formats.h"

namespace rfiscope {

/// Files whose flags take the place of an observation's own.
class LabelFiles {
 public:
  /// Plain arrays are read with the data's axes. Each labels the data file at its place, index by
  /// index.
  LabelFiles(const std::vector<Path>& paths, const FormatOptions& of_data,
             std::vector<const Catalogue*> data);

  bool plain() const { return !readers_.front()->catalogue().times_jd.known(); }

  /// Throws an Error that says what is missing, unless the files label every sample of the piece.
  void require_cover(const Catalogue& data, const Piece& piece) const;
  /// For pieces that have been read from `data`.
  void relabel(const Catalogue& data, std::span<const Piece> pieces, bool with_strengths,
               const Progress& progress);

 private:
  using PiecesByFile = std::map<std::size_t, std::vector<Piece>>;

  void translate(const Catalogue& data, const Piece& piece, PiecesByFile& pieces) const;

  std::vector<std::unique_ptr<Reader>> readers_;
  std::vector<const Catalogue*> data_;
  std::set<std::string> pols_;
};

}  // namespace rfiscope
