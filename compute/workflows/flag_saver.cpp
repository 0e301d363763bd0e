#include "workflows/flag_saver.h"

#include <algorithm>

#include "core/text.h"
#include "flags/npy_writer.h"
#include "observation/pass_reader.h"
#include "observation/tiling.h"

namespace rfiscope {

namespace {

/// Returns the group with the stored polarisations that its own are made of.
WaterfallGroup in_products(WaterfallGroup group) {
  std::map<int, WaterfallGroup::Product> products;
  for (const WaterfallGroup::Pol& pol : std::exchange(group.pols, {})) {
    for (const WaterfallGroup::Product& product : pol.products()) products[product.index] = product;
  }
  for (const auto& [index, product] : products) group.pols.push_back({product});
  return group;
}

}  // namespace

FlagSaver::FlagSaver(Observation& observation, const FlagOptions& options)
    : observation_(observation), memory_(options.memory) {
  if (!observation.input().selection.stokes.empty()) {
    std::ranges::transform(groups_, std::back_inserter(with_products_), in_products);
    groups_ = with_products_;
  }
  if (options.in_place) {
    spool_.emplace(transaction_.emplace(observation).scratch_path(), groups_);
  } else if (options.output) {
    require_distinct(*options.output, observation.stored_files());
    if (lower_case(options.output->extension().string()) == ".npy") {
      places_ = places_for_npy(observation, groups_);
    } else {
      prepare_uvflag();
    }
    file_.emplace(*options.output, options.existing);
    spool_.emplace(*options.output, groups_);
  }
}

void FlagSaver::put(WaterfallId id, const Tile& tile, const MaskBits* masks, MaskBits counted) {
  if (!spool_) return;
  const std::vector<WaterfallGroup::Pol>& stored = groups_[id.group].pols;
  for (const WaterfallGroup::Product& product :
       observation_.groups()[id.group].pols[id.pol].products()) {
    const auto pol = std::ranges::find(stored, product.index, &WaterfallGroup::Product::index);
    spool_->put({id.group, static_cast<int>(pol - stored.begin())}, tile, masks, counted);
  }
}

void FlagSaver::prepare_uvflag() {
  const WaterfallGroup& first = observation_.groups().front();
  if (first.series != observation_.groups().back().series)
    throw Error(
        "The files do not join into one observation, as a UVFlag file needs; flag them one by "
        "one.");
  Input input = observation_.input();
  if (input.selection != Selection() && first.baseline.known()) {
    input.selection = {};
    input.labels.clear();
    std::ranges::copy_if(whole_.emplace(input).groups(), std::back_inserter(whole_groups_),
                         [&](const WaterfallGroup& group) { return group.series == first.series; });
  }
  uvflag_.emplace(observation_, whole_ ? whole_groups_ : groups_);
}

void FlagSaver::read_unselected(FlagSpool& spool, const Progress& progress) {
  const PassSizes sizes = PassSizes::within(memory_);
  const Tiling tiling(whole_groups_, {}, sizes.pass_bytes / 2);
  PassReader reader(*whole_, tiling.units(), sizes, progress);
  while (const std::optional<SpectrumRun> run = reader.next()) {
    const Shape shape = run->groups.front().layout().shape;
    const MaskBits* masks = run->spectra.masks.get();
    for (int group = 0; group < std::ssize(run->groups); ++group) {
      for (int pol = 0; pol < std::ssize(run->groups[group].pols); ++pol, masks += shape.samples())
        spool.put_spectra({tiling.owner(run->first_group + group), pol},
                          run->groups[group].place().own, masks);
    }
  }
  spool.finish();
}

void FlagSaver::write(const std::string& history, const Progress& progress) {
  if (!spool_) return;
  spool_->finish();
  if (transaction_) {
    transaction_->commit(*spool_, progress);
    return;
  }
  if (places_) {
    write_npy_flags(*file_, *places_, groups_, *spool_);
  } else if (whole_) {
    FlagSpool own_flags(file_->target(), whole_groups_);
    read_unselected(own_flags, part_of(progress, 0, 0.5));
    uvflag_->write(*file_, std::array<const FlagSpool*, 2>{&own_flags, &*spool_}, history,
                   part_of(progress, 0.5, 1));
  } else {
    uvflag_->write(*file_, std::array<const FlagSpool*, 1>{&*spool_}, history, progress);
  }
  file_->commit();
}

}  // namespace rfiscope
