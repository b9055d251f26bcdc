// The kernels that the host launches. A block works on one trial at a time, or on a few small ones.
// Whatever the matching asks of the coverage graph, it gets again from the row source (rows/interface.cuh).

#include "greedy.cuh"
#include "matching.cuh"
#include "philox.cuh"
#include "rows/interface.cuh"
#include ROW_SOURCE
// The host pastes a header only where it is first included, so those below share only the headers above.
#if HAS_CAPACITY
#include "capacity_matching.cuh"
#endif
#if CRITICAL && WHOLE_THRESHOLDS
#include "critical_whole.cuh"
#elif CRITICAL
#include "critical.cuh"
#endif
#ifdef COLUMN_MISSING
#include "outage.cuh"
#endif
#ifdef COLUMN_FIXED_UNCOVERED
#include "fixed.cuh"
#endif

#if CACHES_ROWS
#include "rows/cached.cuh"
using TrialRows = CachedRows<Rows>;
#else
using TrialRows = Rows;
#endif

// Writes one statistic of the launch's trial `index` to its row, and counts it in its bin.
// A negative value is undefined in this trial.
INLINE void record(const KernelArguments& arguments, u64 index, u32 column, long long value, u32 bin) {
  const u64 trial = arguments.first_trial + index;
  if (trial >= arguments.first_row) arguments.columns[(trial - arguments.first_row) * STATISTICS + column] = value;
  if (arguments.counts && value >= 0) {
    // Blocks count in different copies of the histograms, to queue less at a bin.
    const u32 copy = blockIdx.x & (arguments.copies - 1);
    atomicAdd(arguments.counts + (copy * STATISTICS + column) * arguments.bins + bin, 1ull);
  }
}

#if !CRITICAL
// Thread t records the block's trial t, and clears its counters. `unmatched` and `unmatchable` are the whole block's.
INLINE void record_counts(const KernelArguments& arguments, u64 first_index, Unmatched unmatched, u32 unmatchable) {
  const TrialCounts counts = counters.trials[threadIdx.x];
  counters.trials[threadIdx.x] = {};
  if (TRIALS_PER_BLOCK > 1) {
    unmatched = counts.unmatched;
    unmatchable = unmatched.covered - counts.augmented;
  }
  const u64 index = first_index + threadIdx.x;
  if (index >= arguments.trials) return;
  auto count = [&](u32 column, long long value) { record(arguments, index, column, value, (u32)value); };
  count(COLUMN_ISOLATED, unmatched.isolated);
  count(COLUMN_GREEDY, unmatched.isolated + unmatched.covered);
  count(COLUMN_UNCOVERED, unmatched.isolated + unmatchable);
#ifdef COLUMN_MISSING
  count(COLUMN_MISSING, counts.missing);
#endif
#ifdef COLUMN_FIXED_UNCOVERED
  count(COLUMN_FIXED_UNCOVERED, counters.fixed_uncovered);
  count(COLUMN_FIXED_INTERMEDIATE, counts.missing ? -1ll : counters.fixed_intermediate);
  count(COLUMN_FIXED_RAW, counts.missing ? -1ll : counters.fixed_raw);
  counters.fixed_uncovered = 0;
  counters.fixed_intermediate = 0;
  counters.fixed_raw = 0;
#endif
}
#endif

// Runs TRIALS_PER_BLOCK trials, from the launch's trial `index` on. `start` is the threshold to which the rows are set.
INLINE void run_trials(const KernelArguments& arguments, TrialRows& rows, u64 index, u64& start) {
  const bool is_greedy_done = SHARED_PART == InShared::NOTHING && arguments.unmatched;
#if HAS_CAPACITY
  const CapacityWorkspace work(arguments, workspace_of(arguments, blockIdx.x));
#else
  const Workspace work = workspace_of(arguments, is_greedy_done ? index : blockIdx.x);
#endif
  rows.trial = arguments.first_trial + index;
  rows.trial_in_block = 0;
  rows.prepare(work);
  const Unmatched unmatched = is_greedy_done ? arguments.unmatched[index] : greedy(rows, work);
#if CRITICAL
  const u64 threshold = critical_threshold(rows, work, unmatched, start);
  if (threadIdx.x == 0) record(arguments, index, COLUMN_CRITICAL, threshold, critical_bin(threshold));
#else
  const u32 unmatchable = match_roots(rows, work, unmatched);
#ifdef COLUMN_MISSING
  count_missing(rows, work, unmatched.isolated);
#endif
#ifdef COLUMN_FIXED_UNCOVERED
  count_fixed_costs(rows, work);
#endif
  __syncthreads();
  if (threadIdx.x < TRIALS_PER_BLOCK) record_counts(arguments, index, unmatched, unmatchable);
  // Otherwise the next trial's greedy holds the threads back until the counters are cleared.
  if (is_greedy_done) __syncthreads();
#endif
}

// Blocks take turns at the trials until none is left, so a slow trial holds up no other.
extern "C" __global__ void __launch_bounds__(1024, 1) trials(const KernelArguments arguments) {
  TrialRows rows{arguments};
  if (threadIdx.x == 0) counters = {};
  u64 start = arguments.threshold;
  rows.set_threshold(start);
  const u64 turn_length = TRIALS_PER_BLOCK * arguments.trials_per_turn;
  while (true) {
    if (threadIdx.x == 0) counters.turn = atomicAdd(arguments.next_trial, turn_length);
    __syncthreads();
    const u64 first = counters.turn;
    const u64 end = min_of(first + turn_length, arguments.trials);
    if (first >= end) return;
    for (u64 index = first; index < end; index += TRIALS_PER_BLOCK) run_trials(arguments, rows, index, start);
  }
}

#if !CACHES_ROWS && !HAS_CAPACITY && TRIALS_PER_BLOCK == 1
// Runs before `multi_block_greedy`, in the same blocks.
extern "C" __global__ void multi_block_free_nodes(const KernelArguments arguments) {
  const u32 blocks = arguments.blocks_per_trial;
  const Workspace work = workspace_of(arguments, blockIdx.x / blocks);
  free_nodes(work, blockIdx.x % blocks * blockDim.x + threadIdx.x, blocks * blockDim.x);
}

// Greedy alone, before `trials`, with several blocks to a trial. Few trials are then in flight at once,
// and their owners stay in the cache. The host clears `arguments.unmatched`.
extern "C" __global__ void __launch_bounds__(1024, 1) multi_block_greedy(const KernelArguments arguments) {
  const u32 blocks = arguments.blocks_per_trial;
  const u32 index = blockIdx.x / blocks;
  const u32 share = (arguments.K + blocks - 1) / blocks;
  const u32 first = min_of(blockIdx.x % blocks * share, arguments.K);
  const u32 end = min_of(first + share, arguments.K);
  Rows rows{arguments, arguments.first_trial + index};
  if (threadIdx.x == 0) counters = {};
  rows.set_threshold(arguments.threshold);
  offer_functions(rows, workspace_of(arguments, index), first, end, arguments.unmatched[index]);
}
#endif

// Nothing but `arguments.trials` Philox calls to a thread: the card's raw rate, and the test that kernels launch.
extern "C" __global__ void philox_only(const KernelArguments arguments) {
  const u32 thread = blockIdx.x * blockDim.x + threadIdx.x;
  Words words = {thread, 0, 0, 0};
  for (u64 call = 0; call < arguments.trials; ++call)
    words = philox(arguments, ((u64)words.z << 32) | words.x, words.y, words.w);
  arguments.columns[thread] = words.x;
}
