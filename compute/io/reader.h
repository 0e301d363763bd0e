#pragma once

#include <span>

#include "core/error.h"
#include "core/image.h"
#include "core/progress.h"
#include "io/catalogue.h"

namespace rfiscope {

/// Where consecutive samples go.
struct Destination {
  float* values = nullptr;
  Mark* marks = nullptr;
  bool complex = false;

  Destination from(std::int64_t sample) const {
    return {values + sample * (complex ? 2 : 1), marks + sample, complex};
  }
};

/// A rectangle of a waterfall to be read. It is written a spectrum at a time, as files hold it.
struct Piece {
  int track = 0;
  int pol = 0;
  Span channels;
  Span times;
  Destination target;

  Destination spectrum(int time) const {
    return target.from(std::int64_t{time - times.first} * channels.count);
  }
};

/// An open file. One thread at a time may read from it, and reading never changes it.
class Reader {
 public:
  Reader() = default;
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  virtual ~Reader() = default;

  const Catalogue& catalogue() const { return catalogue_; }

  /// Fills all the pieces in one pass through the file.
  virtual void read(std::span<const Piece> pieces, const Progress& progress) = 0;
  /// Labels the pieces' samples where this file's values are not zero, and changes nothing else.
  virtual void read_as_labels(std::span<const Piece> /*pieces*/, const Progress& /*progress*/) {
    throw Error("{} cannot give labels.", catalogue_.name);
  }
  /// Fills real pieces with the RFI's strength in sigma, if this is a simulation and knows it.
  virtual bool read_strengths(std::span<const Piece> /*pieces*/) { return false; }

 protected:
  Catalogue catalogue_;
};

}  // namespace rfiscope
