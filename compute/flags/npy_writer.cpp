#include "flags/npy_writer.h"

#include <algorithm>

#include "storage/npy_header.h"

namespace rfiscope {

ArrayPlaces places_for_npy(Observation& observation, std::span<const WaterfallGroup> groups) {
  const std::optional<ArrayPlaces> places = observation.reader(0).array_places();
  const std::string& name = observation.files().front()->name;
  if (!places)
    throw Error("{} is not one array, so its flags go to a UVFlag file; end the name in .h5.",
                name);
  if (observation.files().size() > 1 || samples_of(groups) != elements_in(places->shape))
    throw Error("A .npy file labels the whole of one array; give one file, and no selection.");
  return *places;
}

void write_npy_flags(const PendingFile& file, const ArrayPlaces& places,
                     std::span<const WaterfallGroup> groups, const FlagSpool& spool) {
  const std::string header = NpyHeader{"|b1", places.fortran_order, places.shape}.text();
  const MappedFile bytes(file, std::ssize(header) + elements_in(places.shape));
  std::uint8_t* flags = std::ranges::copy(header, bytes.data()).out;
  for (int index = 0; const WaterfallGroup& group : groups) {
    for (int pol = 0; pol < std::ssize(group.pols); ++pol) {
      std::uint8_t* start = flags + places.start(group.track, group.pols[pol].index);
      // A few channels at a time touch few pages, whichever axis of the array is the faster.
      constexpr int kChannelsAtOnce = 4096;
      for (int first = 0; first < group.channels.count; first += kChannelsAtOnce) {
        const Span channels = Span{first, kChannelsAtOnce}.within(group.channels);
        for (int time = 0; time < group.times_jd.size(); ++time) {
          spool.get({index, pol}, time, channels,
                    start + time * places.time_stride + first * places.channel_stride,
                    places.channel_stride);
          bytes.touched(channels.count);
        }
      }
    }
    ++index;
  }
  bytes.sync();
}

}  // namespace rfiscope
