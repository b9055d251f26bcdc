// A trial's critical threshold: the least at which every function can be matched.
// The threshold is only ever accepted after it was forced up, by an isolated function or by a search forest
// that no lower edge leaves, so the result is exact wherever the start was.

// With more functions left than this, bisecting is cheaper than raising the threshold edge by edge.
[[maybe_unused]] constexpr u32 FEW = 8;
[[maybe_unused]] constexpr u64 NO_LEVEL = ~0ull;  // also what root_entry leaves in `lowest`

// The least threshold at which no function is isolated. The isolated functions then join the other roots.
template <class Rows>
__device__ __forceinline__ u64 threshold_to_cover(Rows& rows, Workspace work, Leftovers left, u64 threshold) {
  const Job& job = rows.job;
  Entry* entries = work.entries;
  const u32 first = job.K - left.isolated;
  for (bool is_lacking = true; is_lacking;) {
    const u64 scanned = threshold;
    rows.set_threshold(threshold = rows.wider(threshold));
    if (threadIdx.x == 0) tally.level = 0, tally.is_lacking = 0;
    scan_entries(
        rows, work, first, job.K, [&](u32 index) { return peek(entries[index].lowest) >= scanned; },
        [&](u32 index, u32 node, u32 dart) {
          atomicMin(&entries[index].lowest, rows.level(node, dart));
          return false;
        });
    __syncthreads();
    for (u32 index = first + threadIdx.x; index < job.K; index += blockDim.x) {
      if (entries[index].lowest == NO_LEVEL && threshold < job.top) tally.is_lacking = 1;
      atomicMax(&tally.level, least(entries[index].lowest, job.top - 1) + 1);
    }
    __syncthreads();
    is_lacking = tally.is_lacking;
  }
  // Those in the way stay where they are, and the last ones fill the gap before them.
  for (u32 index = left.roots + threadIdx.x; index < left.roots + left.isolated; index += blockDim.x)
    entries[index] = root_entry(entries[index < first ? job.K - 1 - (index - left.roots) : index].function);
  return tally.level;
}

// The least threshold at which an edge leaves a stalled forest.
template <class Rows>
__device__ __forceinline__ u64 threshold_to_leave(Rows& rows, Workspace work, Forest forest, u64 threshold) {
  if (threadIdx.x == 0) tally.level = NO_LEVEL;
  u64 lowest = NO_LEVEL;
  while (lowest == NO_LEVEL && threshold < rows.job.top) {
    rows.set_threshold(threshold = rows.wider(threshold));
    scan_entries(
        rows, work, 0, forest.size, [](u32) { return true; },
        [&](u32, u32 node, u32 dart) {
          if (!(work.owner[node] & SEEN)) atomicMin(&tally.level, rows.level(node, dart));
          return false;
        });
    __syncthreads();
    lowest = tally.level;
  }
  return least(lowest, rows.job.top - 1) + 1;
}

// Where hubs or a lack of nodes decide, the start drifts up to a low quantile of the critical values.
__device__ __forceinline__ u64 next_start(const Job& job, u64 start, u64 critical, bool was_hard) {
  if (job.leftovers) return start;  // spread greedy has run every trial from the same start
  if (critical < start) return most(job.threshold, critical);
  return was_hard ? start + (critical - start) / 16 : start;
}

// `left` is what greedy left at `start`, to which the rows are set. On return both are the next trial's.
template <class Rows>
__device__ __forceinline__ u64 critical_threshold(Rows& rows, Workspace work, Leftovers left, u64& start) {
  u64 fails = 0, succeeds = rows.job.top, threshold = start;
  bool was_hard = false;
  while (true) {
    bool was_forced = left.isolated;
    if (was_forced) rows.set_threshold(threshold = threshold_to_cover(rows, work, left, threshold));
    u32 roots = left.roots + left.isolated;
    while (roots && threshold < rows.job.top) {
      const Forest forest = grow_forest(rows, work, roots);
      was_hard |= !forest.augmented;
      if (forest.augmented == roots) {
        roots = 0;
      } else if (forest.augmented || roots <= FEW) {
        if (!forest.augmented)
          rows.set_threshold(threshold = threshold_to_leave(rows, work, forest, threshold)), was_forced = true;
        roots = fell_forest(work, forest);
      } else {
        break;
      }
    }
    if (roots && threshold < rows.job.top) {
      fails = threshold;
      threshold = least((fails + succeeds) / 2, threshold + threshold / 8 + 1);
    } else {
      succeeds = threshold;
      if (was_forced) fails = threshold - 1;
      threshold = most((fails + succeeds) / 2, threshold - threshold / 8 - 1);
    }
    const bool is_settled = succeeds - fails <= 1;
    if (is_settled) threshold = start = next_start(rows.job, start, succeeds, was_hard);
    rows.set_threshold(threshold);
    if (is_settled) return succeeds;
    left = greedy(rows, work);
  }
}

// The leading 15 bits of threshold - 1, as stream.critical_bins has them.
__device__ __forceinline__ u32 critical_bin(u64 threshold) {
  const u64 level = threshold - 1;
  const u32 dropped = most(0, 64 - 15 - __clzll(level));
  return (dropped << 14) + (u32)(level >> dropped);
}
