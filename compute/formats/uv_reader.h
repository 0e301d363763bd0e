// What the readers of pyuvdata's HDF5 files share.

#pragma once

#include "formats/uv_header.h"

namespace rfiscope {

class UvReader : public Reader {
 public:
  void add_strengths(std::span<const ReadRegion> regions) override {
    header_.add_strengths(hdf5::Node::open_file(catalogue_.name), regions, *expanded_);
  }

  std::int64_t row_of(int track, int time) const override { return header_.row_of(track, time); }

  StoredChannels stored_channels(int band) const override {
    return header_.stored_channels(hdf5::Node::open_file(catalogue_.name), band);
  }

  std::optional<Site> site() const override {
    return read_site(hdf5::Node::open_file(catalogue_.name).open("Header"));
  }

 protected:
  UvReader(const hdf5::Node& file, UvHeader::Rows rows) : header_(file, rows, catalogue_) {}

  UvHeader header_;
};

}  // namespace rfiscope
