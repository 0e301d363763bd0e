#pragma once

// A backup is HDF5. /bits has the rows' flags, each row starting a byte and from the lowest bit up.

#include "core/files.h"
#include "core/progress.h"
#include "io/catalogue.h"
#include "io/flags/flag_column.h"

namespace rfiscope {

/// Calls `visit(first row, rows, room for their flags)` for all in turn.
void for_each_block(
    const FlagColumn& column, const Progress& progress,
    const std::function<void(std::int64_t, std::int64_t, std::span<std::uint8_t>)>& visit);

/// Returns when the backup is on the disk.
void keep_flags(FlagColumn& column, const Catalogue& file, const Path& backup,
                const Progress& progress);
/// Throws an Error unless it is whole, and of this file.
void require_backup_of(const FlagColumn& column, const Catalogue& file, const Path& backup,
                       const Progress& progress);
void put_back_flags(FlagColumn& column, const Path& backup);

}  // namespace rfiscope
