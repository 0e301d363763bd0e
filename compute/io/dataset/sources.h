#pragma once

#include "io/dataset/header.h"
#include "io/observation.h"

// What a dataset records of its sources, and how it knows them again.

namespace rfiscope {

DatasetHeader::Outline outline_of(const Catalogue& file);
DatasetHeader::Timeline timeline_of(const Group& group);
std::string stamp_of(const Input& input);

/// The observation's file that a source is: by its name, wherever it has been moved to. Throws an
/// Error if a file has its name and other axes.
std::optional<int> file_of(const DatasetHeader& header, int source, const Observation& observation);

}  // namespace rfiscope
