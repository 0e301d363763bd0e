// The list of all jobs. Only the two back ends include it, so a new job rebuilds only them, and a
// listed job that either of them cannot run does not compile.

#pragma once

#include <stdexcept>

#include "primitives/backend.h"
#include "primitives/blank.h"
#include "primitives/channels.h"
#include "primitives/detection.h"
#include "primitives/display.h"
#include "primitives/elastic.h"
#include "primitives/flagging.h"
#include "primitives/fourier.h"
#include "primitives/gather.h"
#include "primitives/labels.h"
#include "primitives/plane_statistics.h"
#include "primitives/resample.h"
#include "primitives/sky_fit.h"
#include "primitives/split_masks.h"
#include "primitives/statistics.h"
#include "primitives/warp.h"
#include "primitives/warped_channels.h"

namespace rfiscope {

template <class... Jobs>
struct JobList {
  /// Calls `visitor` with the job as its own type. Returns false if that type is not in this list.
  template <class Visitor>
  static bool visit(AnyJob job, const Visitor& visitor) {
    return ((job.as<Jobs>() != nullptr && (visitor(*job.as<Jobs>()), true)) || ...);
  }
};

/// Jobs that are called once per sample of their Grid. Listing one here lets both back ends run it.
using GridJobs =
    JobList<CutJob, InterquartileMeanJob, FlattenJob, BinJob, ResidualJob, LevelJob, MaskLinesJob,
            RelabelJob, LabelsFromInfoJob, ShareLabelsJob, InjectJob, StrengthJob, TintJob,
            ShrinkTintsJob, ComposeJob, DifferenceJob, FingerprintJob, SplitMasksJob,
            ThresholdPredictionsJob, MaskPredictionsJob, DeadTimesJob, BlankMarginsJob, ProbeJob,
            HashJob, LoadPiecesJob, StoreResidualsJob, PieceLevelsJob, StoreLevelsJob,
            DifferencesJob, FlattenPiecesJob, MisfitJob, ReleaseBlobsJob, WeighJob, GatherDelaysJob,
            PeaksJob, AdmitModesJob, KeepSkyJob, ScatterDelaysJob, TakeStepJob, LoneSamplesJob,
            HysteresisJob, AddLabelsJob, TransposeMasksJob, TailsJob, LabelChannelsJob>;

/// The jobs for which each back end has code of its own, declared in its jobs.h.
using KernelJobs =
    JobList<GatherJob, ChannelsJob, WarpedChannelsJob, QuantileJob, OutlierJob, CountJob, BlankJob,
            WarpJob, NoiseJob, SmoothJob, RescaleJob, BlockJob, FilterJob, FourierJob, PasteJob,
            TexelJob, SumThresholdJob, LinePowerJob, GrowJob, TallyJob, SumJob, HistogramJob,
            LineMediansJob, TrimmedSumsJob, StepSumsJob, RunsJob, TransformLinesJob>;

/// Calls `GridJobs::visit`, and throws if the job is not in that list.
template <class Visitor>
void visit_grid_job(AnyJob job, const Visitor& visitor) {
  if (!GridJobs::visit(job, visitor))
    throw std::logic_error(std::string(job.type_name()) +
                           " is missing from GridJobs in primitives/all_jobs.h.");
}

}  // namespace rfiscope
