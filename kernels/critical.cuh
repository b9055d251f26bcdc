// A trial's critical threshold: the least at which every function can be matched.
// A threshold is accepted only when the one below it is known to fail: because a function is isolated there,
// or because no edge leaves a stalled search forest. So the result is exact wherever the search started.

#include "greedy.cuh"
#include "matching.cuh"

// With more unmatched functions than this, bisecting is cheaper than raising the threshold edge by edge.
constexpr u32 FEW_ROOTS = 8;
constexpr u64 NO_LEVEL = ~0ull;  // also what root_entry leaves in `lowest`

// The least threshold at which no function is isolated. The isolated functions then join the other roots.
template <class Rows> INLINE u64 threshold_to_cover(Rows& rows, Workspace work, Unmatched unmatched, u64 threshold) {
  const u32 K = rows.arguments.K;
  const u64 max_threshold = rows.arguments.max_threshold;
  Entry* const entries = work.entries;
  const u32 first = K - unmatched.isolated;
  do {
    const u64 scanned = threshold;
    threshold = rows.wider(threshold);
    rows.set_threshold(threshold);
    if (threadIdx.x == 0) {
      counters.level = 0;
      counters.is_still_isolated = 0;
    }
    auto was_isolated = [&](u32 index) { return volatile_load(entries[index].lowest) >= scanned; };
    auto note_level = [&](u32 index, u32 node, u32 edge) {
      atomicMin(&entries[index].lowest, rows.level(node, edge));
      return false;
    };
    scan_entries(rows, work, first, K, was_isolated, note_level);
    __syncthreads();
    for (u32 index = first + threadIdx.x; index < K; index += blockDim.x) {
      if (entries[index].lowest == NO_LEVEL && threshold < max_threshold) counters.is_still_isolated = 1;
      atomicMax(&counters.level, min_of(entries[index].lowest, max_threshold - 1) + 1);
    }
    __syncthreads();
  } while (counters.is_still_isolated);
  // The roots must be adjacent. Those that are in place stay, and the last ones fill the gap before them.
  const u32 roots = unmatched.covered + unmatched.isolated;
  for (u32 index = unmatched.covered + threadIdx.x; index < roots; index += blockDim.x) {
    const u32 source = index < first ? K - 1 - (index - unmatched.covered) : index;
    entries[index] = root_entry(entries[source].function);
  }
  return counters.level;
}

// The least threshold at which an edge leaves a stalled forest.
template <class Rows, class Work> INLINE u64 threshold_to_leave(Rows& rows, Work work, Forest forest, u64 threshold) {
  const u64 max_threshold = rows.arguments.max_threshold;
  if (threadIdx.x == 0) counters.level = NO_LEVEL;
  auto note_level = [&](u32, u32 node, u32 edge) {
    if (!is_in_forest(work, node)) atomicMin(&counters.level, rows.level(node, edge));
    return false;
  };
  u64 lowest = NO_LEVEL;
  while (lowest == NO_LEVEL && threshold < max_threshold) {
    threshold = rows.wider(threshold);
    rows.set_threshold(threshold);
    scan_entries(rows, work, 0, forest.size, [](u32) { return true; }, note_level);
    __syncthreads();
    lowest = counters.level;
  }
  return min_of(lowest, max_threshold - 1) + 1;
}

// Where the block's next trial starts. If trials stall, as they do where hubs or a lack of nodes decide,
// the start drifts up to a low quantile of the critical values.
INLINE u64 next_start(const KernelArguments& arguments, u64 start, u64 critical, bool has_stalled) {
  if (arguments.unmatched) return start;  // multi-block greedy has run every trial from the same start
  if (critical < start) return max_of(arguments.threshold, critical);
  return has_stalled ? start + (critical - start) / 16 : start;
}

// `unmatched` is what greedy left at `start`, to which the rows are set. On return both are the next trial's.
template <class Rows, class Work> INLINE u64 critical_threshold(Rows& rows, Work work, Unmatched unmatched, u64& start) {
  const u64 max_threshold = rows.arguments.max_threshold;
  u64 fails = 0;
  u64 succeeds = max_threshold;
  u64 threshold = start;
  bool has_stalled = false;
  while (true) {
    bool was_forced_up = unmatched.isolated;
    if (was_forced_up) {
      threshold = threshold_to_cover(rows, work, unmatched, threshold);
      rows.set_threshold(threshold);
    }
    u32 roots = unmatched.covered + unmatched.isolated;
    while (roots && threshold < max_threshold) {
      const Forest forest = grow_forest(rows, work, roots);
      if (forest.augmented == 0) {
        has_stalled = true;
        if (roots > FEW_ROOTS) break;
        threshold = threshold_to_leave(rows, work, forest, threshold);
        rows.set_threshold(threshold);
        was_forced_up = true;
      }
      roots = forest.augmented == roots ? 0 : augment_and_reset(work, forest);
    }
    if (roots && threshold < max_threshold) {
      fails = threshold;
      threshold = min_of((fails + succeeds) / 2, threshold + threshold / 8 + 1);
    } else {
      succeeds = threshold;
      if (was_forced_up) fails = threshold - 1;
      threshold = max_of((fails + succeeds) / 2, threshold - threshold / 8 - 1);
    }
    const bool is_settled = succeeds - fails <= 1;
    if (is_settled) {
      start = next_start(rows.arguments, start, succeeds, has_stalled);
      threshold = start;
    }
    rows.set_threshold(threshold);
    if (is_settled) return succeeds;
    unmatched = greedy(rows, work);
  }
}

// A bin keeps the leading 15 bits of threshold - 1, as `critical_bins` does on the host.
INLINE u32 critical_bin(u64 threshold) {
  const u64 level = threshold - 1;
  const u32 dropped = max_of(0, 64 - 15 - __clzll(level));
  return (dropped << 14) + (u32)(level >> dropped);
}
