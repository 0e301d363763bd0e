#include "workflows/merge.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "dataset/dataset.h"
#include "dataset/hdf5_dataset.h"
#include "dataset/sources.h"
#include "dataset/writer.h"
#include "observation/host_samples.h"
#include "workflows/image_order.h"
#include "workflows/shards.h"

namespace rfiscope {
namespace {

namespace fs = std::filesystem;

std::vector<Path> finished_shards(const Path& output) {
  std::vector<Path> found;
  for (const ShardFile& file : shards_beside(output)) {
    if (file.finished) found.push_back(file.path);
  }
  if (found.empty())
    throw Error(
        "There is no finished shard such as {}; name the shards, or give -o as the export had it.",
        shard_path(output, {0, 8}).string());
  return found;
}

/// Throws an Error if the inputs changed between two shards. Returns a warning if they may have.
std::vector<std::string> compare_inputs(std::span<const Path> shards) {
  const std::string first = Dataset::header_at(shards.front()).stamp;
  std::vector<std::string> warnings;
  for (const Path& shard : shards) {
    const StampMatch match = compare_stamps(first, Dataset::header_at(shard).stamp);
    if (match == StampMatch::other_contents)
      throw Error("The inputs changed between {} and {}; export the older shard again.",
                  shards.front().string(), shard.string());
    if (match == StampMatch::other_times && warnings.empty())
      warnings.push_back(fmt::format(
          "The inputs of {} and of {} were last changed at different times; unless they are mere "
          "copies, export the older shard again.",
          shards.front().string(), shard.string()));
  }
  return warnings;
}

std::vector<Path> in_order(const std::vector<Path>& shards) {
  const DatasetHeader first = Dataset::header_at(shards.front());
  std::map<int, Path> by_index;
  for (const Path& path : shards) {
    const DatasetHeader header = Dataset::header_at(path);
    if (!header.shard) throw Error("{} is a whole dataset, and not a shard.", path.string());
    if (header.job != first.job || header.shard->count != first.shard->count)
      throw Error(
          "{} and {} are shards of different exports; remove the older, or name those to merge.",
          shards.front().string(), path.string());
    if (const auto [other, fresh] = by_index.emplace(header.shard->index, path); !fresh)
      throw Error("{} and {} are the same shard.", other->second.string(), path.string());
  }
  std::vector<Path> ordered;
  std::vector<int> missing;
  for (int index = 0; index < first.shard->count; ++index) {
    if (by_index.contains(index)) ordered.push_back(by_index[index]);
    if (!by_index.contains(index)) missing.push_back(index);
  }
  if (missing.empty()) return ordered;
  throw Error("{} {} of {} {} missing; export with --shard {}/{} --resume{}.",
              missing.size() == 1 ? "Shard" : "Shards", fmt::join(missing, ", "),
              first.shard->count, missing.size() == 1 ? "is" : "are", missing.front(),
              first.shard->count, missing.size() == 1 ? "" : ", and so on");
}

/// One split, gathered from all the shards.
struct Pool {
  std::vector<Dataset> shards;  ///< Only the shards that have images of it.
  std::vector<Origin> origins;
  std::vector<std::int64_t> positions;
};

Pool pool_of(std::span<const Path> shards, const DatasetHeader& header, DatasetHeader::Part& part) {
  Pool pool;
  for (const Path& path : shards) {
    Dataset shard(part.name.empty() ? path : path / part.name);
    if (shard.size() == 0) continue;
    if (!pool.shards.empty() && shard.part().layout != part.layout)
      throw Error("The images of {} are not shaped as the other shards' are.", path.string());
    part.layout = shard.part().layout;
    std::ranges::move(shard.origins(), std::back_inserter(pool.origins));
    pool.shards.push_back(std::move(shard));
  }
  if (pool.shards.empty())
    throw Error(
        "No shard has any image{}: the data are missing or wholly flagged, or keep dropped every "
        "image.",
        part.name.empty() ? "" : " of " + part.name);
  std::vector<std::int64_t> sort_keys(pool.origins.size());
  std::ranges::transform(pool.origins, sort_keys.begin(), &Origin::sort_key);
  pool.positions = positions_by_sort_key(sort_keys, header.shuffled, part.most);
  part.images = std::min(std::ssize(sort_keys), part.most.value_or(INT64_MAX));
  return pool;
}

std::vector<Statistics> copy_images(const DatasetHeader& header, std::span<const Pool> pools,
                                    StagingDirectory& staging, const Progress& progress) {
  constexpr std::int64_t kBytesAtOnce = 32 << 20;
  DatasetWriter writer(header, staging, kBytesAtOnce);
  for (int part = 0; part < std::ssize(pools); ++part) {
    const Pool& pool = pools[part];
    const Layout& layout = header.parts[part].layout;
    const auto most = static_cast<int>(
        std::max<std::int64_t>(1, kBytesAtOnce / (layout.bytes() + sizeof(Record))));
    std::array<ReusedSamples, 2> rooms;  // The writer holds on to the last batch.
    for (std::int64_t number = 0; const Dataset& shard : pool.shards) {
      for (std::int64_t first = 0; first < shard.size(); first += most) {
        const auto count = static_cast<int>(std::min<std::int64_t>(most, shard.size() - first));
        progress((part + static_cast<double>(number) / static_cast<double>(pool.positions.size())) /
                 static_cast<double>(pools.size()));
        std::swap(rooms[0], rooms[1]);
        const HostSamples& memory = rooms[0].for_samples(most * layout.floats(), false);
        const Batch room{layout, count, memory.values, memory.masks};
        for (int i = 0; i < count; ++i) {
          if (pool.positions[number + i] < 0) continue;
          const Image image = shard.image(first + i);
          std::ranges::copy(image.values, room.slice(i, 1).values.get());
          std::ranges::copy(image.masks, room.slice(i, 1).masks.get());
        }
        writer.put(part, room, std::span(pool.positions).subspan(number, count),
                   std::span(pool.origins).subspan(number, count));
        number += count;
      }
    }
  }
  return writer.finish(part_of(progress, 1, 1));
}

/// Writes HDF5 virtual datasets, which name the shards relative to the result's directory.
std::vector<Statistics> refer_to_images(const DatasetHeader& header, std::span<const Pool> pools,
                                        const StagingDirectory& staging) {
  hdf5::Node file = hdf5::Node::create_file(staging.result(), staging.target().string());
  lay_out_hdf5(file, header, [&](int part, int array, hid_t creation, hid_t space) {
    const Extents shape = header.shape_of(header.parts[part], array);
    hdf5::Dims box(shape.begin(), shape.end());
    hdf5::Dims corner(box.size());
    for (const Dataset& shard : pools[part].shards) {
      std::string name;
      for (const char letter :
           fs::relative(shard.root(), fs::absolute(staging.target()).parent_path()).string())
        name.append(letter == '%' ? 2 : 1, letter);
      box.front() = shard.size();
      H5Sselect_hyperslab(space, H5S_SELECT_SET, corner.data(), nullptr, box.data(), nullptr);
      const hdf5::Handle source(
          H5Screate_simple(static_cast<int>(box.size()), box.data(), nullptr));
      file.check(H5Pset_virtual(
          creation, space, name.c_str(),
          (Path("/") / header.parts[part].name / kArrayNames.at(array)).c_str(), source));
      corner.front() += box.front();
    }
    // A missing shard reads as NaN, so that it cannot pass for data.
    const std::array<float, 2> absent{NAN, NAN};
    if (array == kImages) {
      H5Pset_fill_value(
          creation,
          hdf5_type(header.parts[part].layout.complex ? Element::complex64 : Element::float32),
          absent.data());
    }
  });
  std::vector<Statistics> parts(pools.size());
  for (std::size_t part = 0; part < pools.size(); ++part) {
    for (const Dataset& shard : pools[part].shards) parts[part].merge(shard.statistics());
  }
  const RecordReader records = [&](int part, const auto& take) {
    std::vector<Record> all(pools[part].origins.size());
    for (std::size_t i = 0; i < all.size(); ++i) all[i].origin = pools[part].origins[i];
    take(0, all);
  };
  finish_hdf5(std::move(file), header, records, parts);
  return parts;
}

}  // namespace

ExportReport merge_shards(const MergeOptions& options, const Progress& progress) {
  const std::vector<Path> shards =
      in_order(options.shards.empty() ? finished_shards(options.output) : options.shards);
  require_distinct(options.output, shards);
  const std::vector<std::string> warnings = compare_inputs(shards);
  DatasetHeader header = Dataset::header_at(shards.front());
  header.shard.reset();
  std::vector<Pool> pools;
  pools.reserve(header.parts.size());
  for (DatasetHeader::Part& part : header.parts) pools.push_back(pool_of(shards, header, part));

  const bool hdf5 = header.storage.format == Storage::Format::hdf5;
  const bool in_runs = std::ranges::all_of(pools, [](const Pool& pool) {
    return std::ranges::is_sorted(pool.positions) && pool.positions.front() == 0;
  });
  if (options.link && !(hdf5 && in_runs))
    throw Error(
        "--link needs HDF5 shards whose images --shuffle or --max-patches does not reorder; leave "
        "it out.");
  StagingDirectory staging(options.output, {options.existing, !hdf5});
  ExportReport report{staging.target(), header.parts,
                      options.link ? refer_to_images(header, pools, staging)
                                   : copy_images(header, pools, staging, progress),
                      warnings};
  staging.commit();
  return report;
}

}  // namespace rfiscope
