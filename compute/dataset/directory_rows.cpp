#include "dataset/directory_rows.h"

#include <algorithm>

#include "core/text.h"
#include "dataset/torch_file.h"
#include "storage/npy_header.h"
#include "storage/raw_file.h"

namespace rfiscope {
namespace {

class NpyRows final : public Rows {
 public:
  explicit NpyRows(const Path& path) : file_(path) {
    const NpyHeader header = read_npy_header(file_);
    const std::optional<Element> element = element_of_code(header.type);
    if (!element || header.fortran_order)
      throw Error("{} has the type {}{}; expected float32 or the like, in C's order.", file_.name(),
                  printable(header.type), header.fortran_order ? " in Fortran's order" : "");
    set_type_and_shape(file_.name(), *element, header.shape);
    start_ = header.bytes;
    file_.require_size(static_cast<double>(start_) +
                       static_cast<double>(shape().front()) * static_cast<double>(row_bytes()));
  }

  void read(std::int64_t first, std::int64_t count, std::byte* bytes) const override {
    file_.read(start_ + first * row_bytes(), count * row_bytes(), bytes);
  }

 private:
  RawFile file_;
  std::int64_t start_ = 0;
};

/// Allows batch files of any length, since rfi_toolbox writes short ones among the others.
class BatchRows final : public Rows {
 public:
  BatchRows(const std::string& name, std::vector<std::unique_ptr<Rows>> batches)
      : batches_(std::move(batches)) {
    Extents all = batches_.front()->shape();
    all.front() = 0;
    for (const auto& batch : batches_) {
      if (batch->element() != batches_.front()->element() ||
          !std::equal(all.begin() + 1, all.end(), batch->shape().begin() + 1, batch->shape().end()))
        throw Error("The batch files of {} differ in their images' shape or type.", name);
      ends_.push_back(all.front() += batch->shape().front());
    }
    set_type_and_shape(name, batches_.front()->element(), all);
  }

  void read(std::int64_t first, std::int64_t count, std::byte* bytes) const override {
    for (std::int64_t row = first; row < first + count; ++row, bytes += row_bytes()) {
      const auto file = std::ranges::upper_bound(ends_, row) - ends_.begin();
      batches_.at(file)->read(row - ends_[file] + batches_[file]->shape().front(), 1, bytes);
    }
  }

 private:
  std::vector<std::unique_ptr<Rows>> batches_;
  std::vector<std::int64_t> ends_;
};

}  // namespace

std::unique_ptr<Rows> open_npy_rows(const Path& path) {
  return std::make_unique<NpyRows>(path);
}

std::unique_ptr<Rows> open_batch_rows(const Path& directory, const std::string& key) {
  std::vector<std::unique_ptr<Rows>> batches;
  for (Path file; exists(file = directory / fmt::format("batch_{:03}.pt", batches.size()));) {
    if (!batches.emplace_back(open_tensor(file, {&key, 1}))) return nullptr;
  }
  if (batches.empty()) return nullptr;
  return std::make_unique<BatchRows>(directory.string(), std::move(batches));
}

}  // namespace rfiscope
