/* Include a lanes_*.h header and define KERNELS, the name of the table, before this. */
#include "clip_kernel.inc"

#include "flood_kernel.inc"
#include "hull_kernel.inc"
#include "queue_kernel.inc"

#include "merge_kernel.inc"
#include "sweep_kernel.inc"

const VisKernels KERNELS = {sweep_sides, flood_from_side};
