// Greedy by deferred acceptance: the lower function wins a node and the loser scans on. That ends in the
// serial greedy matching whatever the order of the threads, and of the blocks that share the owners.

#include "workspace.cuh"

constexpr u32 WHOLE_WARP = 0xffffffffu;

INLINE void list_unmatched(Workspace work, u32 K, u32 function, bool is_covered, Unmatched& unmatched) {
  const u32 index = is_covered ? atomicAdd(&unmatched.covered, 1u) : K - 1 - atomicAdd(&unmatched.isolated, 1u);
  work.entries[index] = root_entry(function);
}

// Finds a node, or that there is none, for `function_of(item)` for each item below `items`, and for every
// function that this displaces. The whole block calls this.
template <class Rows, class FunctionOf>
INLINE void propose(Rows& rows, Workspace work, u32 items, FunctionOf function_of, Unmatched& unmatched) {
  bool is_busy = threadIdx.x < items;
  u32 function = is_busy ? function_of(threadIdx.x) : 0;
  bool is_covered = false;
  // A function that starts after the last node has gone can win none, and only looks whether it is covered.
  bool is_hopeless = false;
  rows.open(function, NONE);
  // The vote brings the warp together for every step. Without it the compiler joins the threads only after
  // the loop, and each that changes function at a step of its own may go on alone.
  while (__any_sync(WHOLE_WARP, is_busy)) {
    u32 won = NONE;
    u32 loser = FREE;
    const bool has_ended = is_busy && rows.advance([&](u32 node, u32) {
      is_covered = true;
      const u32 previous = atomicMin(work.owner + node, function);
      if (previous > function) {
        won = node;
        loser = previous;
      }
      return previous > function || (K_EXCEEDS_N && is_hopeless);
    });
    __syncwarp();
    if (!is_busy || !(has_ended || rows.is_exhausted())) continue;
    if (won == NONE) list_unmatched(work, rows.arguments.K, function, is_covered, unmatched);
    if (loser == FREE) {
      if (K_EXCEEDS_N) {
        is_hopeless = atomicAdd(&counters.nodes_taken, (u32)(won != NONE)) == rows.arguments.max_matched;
        __threadfence_block();
      }
      const u32 item = blockDim.x + atomicAdd(&counters.items_begun, 1u);
      is_busy = item < items;
      if (!is_busy) continue;
      function = function_of(item);
      is_covered = false;
      won = NONE;
    } else {
      function = loser;
    }
    rows.open(function, won);
  }
}

// Greedy for functions `first` to `end` - 1.
template <class Rows> INLINE void offer_functions(Rows& rows, Workspace work, u32 first, u32 end, Unmatched& unmatched) {
  propose(rows, work, end - first, [&](u32 item) { return first + item; }, unmatched);
}

// Thread `thread` of `threads` frees its share of the nodes.
INLINE void free_nodes(const KernelArguments& arguments, Workspace work, u32 thread, u32 threads) {
  for (u32 index = thread; 4 * index < arguments.n; index += threads)
    ((Words*)work.owner)[index] = {FREE, FREE, FREE, FREE};
}

// The whole of greedy in one block, none of whose threads may still be reading greedy's counters.
template <class Rows> INLINE Unmatched greedy(Rows& rows, Workspace work) {
  free_nodes(rows.arguments, work, threadIdx.x, blockDim.x);
  if (threadIdx.x == 0) {
    counters.unmatched = {0, 0};
    counters.items_begun = 0;
    counters.items_listed = 0;
    counters.nodes_taken = 0;
  }
  __syncthreads();
  offer_functions(rows, work, 0, rows.arguments.K, counters.unmatched);
  __syncthreads();
  return counters.unmatched;
}
