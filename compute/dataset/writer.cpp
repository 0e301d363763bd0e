#include "dataset/writer.h"

#include "storage/raw_file.h"
#include "storage/written_file.h"

namespace rfiscope {
namespace {

constexpr std::int64_t kRecordBytes = sizeof(Record);

/// Calls `visit(index, count)` for each run of consecutive positions.
template <class Visit>
void for_each_run(std::span<const std::int64_t> positions, Visit visit) {
  for (std::int64_t first = 0, end = 0; first < std::ssize(positions); first = end) {
    while (end < std::ssize(positions) && positions[end] - positions[first] == end - first) ++end;
    visit(first, end - first);
  }
}

}  // namespace

DatasetWriter::DatasetWriter(const DatasetHeader& header, StagingDirectory& staging,
                             std::int64_t bytes_at_once)
    : header_(header), staging_(staging), bytes_at_once_(bytes_at_once) {
  if (staging.done() == 0 && !header.storage.gzip)
    require_room(staging.file(""), staging.target(), header.bytes());
  store_ = header.storage.format == Storage::Format::hdf5 ? make_hdf5_store(header, staging)
                                                          : make_directory_store(header, staging);
}

void DatasetWriter::wait() {
  if (writing_.valid()) writing_.get();
}

void DatasetWriter::put(int part, const Batch& batch, std::span<const std::int64_t> positions,
                        std::span<const Origin> origins) {
  const std::int64_t most =
      std::max<std::int64_t>(1, bytes_at_once_ / (batch.layout.bytes() + kRecordBytes));
  for (int image = 0; image < batch.count;) {
    std::vector<int> images;
    std::vector<std::int64_t> places;
    for (; image < batch.count && std::ssize(images) < most; ++image) {
      if (positions[image] < 0) continue;
      images.push_back(image);
      places.push_back(positions[image]);
    }
    if (images.empty()) return;
    Encoded& encoded = encoded_.at(std::exchange(next_, 1 - next_));
    encode(header_, header_.parts[part], batch, images, encoded);
    for (std::size_t i = 0; i < images.size(); ++i) encoded.records[i].origin = origins[images[i]];
    wait();
    writing_ = std::async(std::launch::async, [this, part, &encoded, places = std::move(places)] {
      write(part, encoded, places);
      encoded.shared_images.reset();
    });
  }
}

void DatasetWriter::pack(Encoded& encoded) const {
  const WrittenFile file(staging_.file(kPackedFile), staging_.target().string());
  std::int64_t end = file.size();
  for (std::int64_t image = 0; Record & record : encoded.records) {
    for (const int array : {kImages, kLabels, kValid}) {
      file.write(end, encoded.bytes_of(array, image), record.packed_bytes.at(array));
      record.packed_offsets.at(array) = std::exchange(end, end + record.packed_bytes.at(array));
    }
    ++image;
  }
}

void DatasetWriter::write(int part, Encoded& encoded,
                          std::span<const std::int64_t> positions) const {
  const std::string name = staging_.target().string();
  if (header_.storage.gzip) pack(encoded);
  for (int array = 0; array < 3 && !header_.storage.gzip; ++array) {
    const std::int64_t pitch = encoded.pitches.at(array);
    for_each_run(positions, [&](std::int64_t first, std::int64_t count) {
      while (count > 0) {
        const Store::Place place = store_->locate(part, array, positions[first]);
        const std::int64_t images = std::min(count, place.images);
        const WrittenFile file(place.file, name);
        const std::byte* bytes = encoded.bytes_of(array, first);
        if (array == kImages && !header_.shuffled) {
          file.write_through(place.offset, bytes, images * pitch);
        } else {
          file.write(place.offset, bytes, images * pitch);
        }
        first += images;
        count -= images;
      }
    });
  }
  const WrittenFile records(records_of(part), name);
  for_each_run(positions, [&](std::int64_t first, std::int64_t count) {
    records.write(positions[first] * kRecordBytes, &encoded.records[first], count * kRecordBytes);
  });
}

void DatasetWriter::checkpoint(std::int64_t done) {
  writing_ = std::async(std::launch::async, [this, done, before = std::move(writing_)]() mutable {
    if (before.valid()) before.get();
    staging_.checkpoint(done);
  });
}

std::vector<Statistics> DatasetWriter::finish(const Progress& progress) {
  static constexpr std::int64_t kAtOnce = 8192;
  wait();
  const RecordReader records = [this](int part, const auto& take) {
    const std::int64_t images = header_.parts[part].images;
    for (std::int64_t first = 0; first < images; first += kAtOnce) {
      std::vector<Record> some(std::min(kAtOnce, images - first));
      RawFile(records_of(part))
          .read(first * kRecordBytes, std::ssize(some) * kRecordBytes, some.data());
      take(first, some);
    }
  };
  std::vector<Statistics> parts(header_.parts.size());
  for (int part = 0; part < std::ssize(parts); ++part) {
    records(part, [&](std::int64_t, std::span<const Record> some) {
      for (const Record& record : some) parts[part].merge(record.statistics);
    });
  }
  store_->finish(records, parts, progress);
  return parts;
}

}  // namespace rfiscope
