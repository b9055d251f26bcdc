// The kernels that the host launches. A block works on one trial at a time, and never stores its matrix:
// whatever the matching asks for is drawn again from Philox.

#include "job.cuh"
#include "philox.cuh"
#include "workspace.cuh"
#include "placement_rows.cuh"
#include "direct_rows.cuh"
#include "greedy.cuh"
#include "matching.cuh"
#include "critical.cuh"
#include "outage.cuh"
#include "fixed.cuh"

#if DIRECT
typedef DirectRows Rows;
#else
typedef PlacementRows Rows;
#endif
constexpr u32 STATISTICS = CRITICAL ? 1 : DIRECT ? 3 : FIXED ? 7 : 4;

// A negative value is undefined in this trial. Blocks count in different copies, to queue less at a bin.
__device__ __forceinline__ void record(const Job& job, u64 index, u32 statistic, long long value) {
  if (job.columns) {
    job.columns[index * STATISTICS + statistic] = value;
  } else if (value >= 0) {
    const u32 table = (blockIdx.x & (job.copies - 1)) * STATISTICS + statistic;
    atomicAdd(job.counts + table * job.bins + (CRITICAL ? critical_bin(value) : (u32)value), 1ull);
  }
}

__device__ __forceinline__ void run_trial(const Job& job, Rows& rows, u64 index, u64& start) {
  const bool is_spread = !IN_SHARED && job.leftovers;
  const Workspace work = workspace_of(job, is_spread ? index : blockIdx.x);
  rows.trial = job.first_trial + index;
  const Leftovers left = is_spread ? job.leftovers[index] : greedy(rows, work);
#if CRITICAL
  const u64 threshold = critical_threshold(rows, work, left, start);
  if (threadIdx.x == 0) record(job, index, 0, threshold);
#else
  const u32 unmatched = match_roots(rows, work, left);
#if !DIRECT
  count_missing(rows, work, left.isolated);
  if (FIXED) fixed_costs(rows, work);
#endif
  __syncthreads();
  if (threadIdx.x == 0) {
    record(job, index, 0, left.isolated);
    record(job, index, 1, left.isolated + left.roots);
    record(job, index, 2, left.isolated + unmatched);
    if (!DIRECT) record(job, index, 3, tally.missing);
    if (FIXED) {
      record(job, index, 4, tally.fixed_uncovered);
      record(job, index, 5, tally.missing ? -1ll : tally.fixed_values);
      record(job, index, 6, tally.missing ? -1ll : tally.fixed_messages);
    }
    tally.missing = tally.fixed_uncovered = tally.fixed_values = tally.fixed_messages = 0;
  }
  if (is_spread) __syncthreads();
#endif
}

// Blocks take turns at the trials until none is left, so a slow trial holds up no other.
extern "C" __global__ void __launch_bounds__(1024, 1) trials(const Job job) {
  Rows rows{job};
  if (threadIdx.x == 0) tally = {};
  u64 start = job.threshold;
  rows.set_threshold(start);
  while (true) {
    if (threadIdx.x == 0) tally.turn = atomicAdd(job.next_trial, (u64)job.trials_a_turn);
    __syncthreads();
    const u64 first = tally.turn, end = least(first + job.trials_a_turn, job.trials);
    if (first >= end) return;
    for (u64 index = first; index < end; ++index) run_trial(job, rows, index, start);
  }
}

// Before `spread_greedy`, in the same blocks.
extern "C" __global__ void spread_free_nodes(const Job job) {
  const Workspace work = workspace_of(job, blockIdx.x / job.parts);
  free_nodes(job, work, blockIdx.x % job.parts * blockDim.x + threadIdx.x, job.parts * blockDim.x);
}

// Greedy alone, before `trials`, with job.parts blocks to a trial. Few trials are then in flight at once,
// and their owners stay in the cache. The host clears the leftovers.
extern "C" __global__ void __launch_bounds__(1024, 1) spread_greedy(const Job job) {
  const u32 index = blockIdx.x / job.parts, share = (job.K + job.parts - 1) / job.parts;
  const u32 first = least(blockIdx.x % job.parts * share, job.K);
  Rows rows{job, job.first_trial + index};
  if (threadIdx.x == 0) tally = {};
  rows.set_threshold(job.threshold);
  offer_functions(rows, workspace_of(job, index), first, least(first + share, job.K), job.leftovers[index]);
}

// Nothing but job.trials Philox calls to a thread: the card's raw rate, and the test that kernels launch.
extern "C" __global__ void philox_only(const Job job) {
  const u32 thread = blockIdx.x * blockDim.x + threadIdx.x;
  Words c = {thread, 0, 0, 0};
  for (u64 call = 0; call < job.trials; ++call) c = philox(job, (u64)c.z << 32 | c.x, c.y, c.w);
  job.columns[thread] = c.x;
}
