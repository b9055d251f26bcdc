// A trial's least number of replicas, or least memory, at which every function can be matched.
// The placements nest, so steps that double and then halve find it. Each step draws the placement anew.

#include "greedy.cuh"
#include "matching.cuh"

// `unmatched` is what greedy left at `start`, to which the rows are set, and are set again on return.
template <class Rows, class Work> INLINE u64 critical_threshold(Rows& rows, Work work, Unmatched unmatched, u64 start) {
  u64 fails = 0;
  u64 succeeds = rows.arguments.max_threshold;
  u64 threshold = start;
  for (u64 step = 1 + start / 16;; step *= 2) {
    if (unmatched.isolated || match_roots(rows, work, unmatched)) {
      fails = threshold;
      threshold = min_of((fails + succeeds) / 2, threshold + step);
    } else {
      succeeds = threshold;
      threshold = max_of((fails + succeeds) / 2, threshold - min_of(step, threshold));
    }
    const bool is_settled = succeeds - fails <= 1;
    rows.set_threshold(is_settled ? start : threshold);
    if (is_settled) return succeeds;
    rows.prepare(work);
    unmatched = greedy(rows, work);
  }
}

INLINE u32 critical_bin(u64 threshold) { return threshold; }
