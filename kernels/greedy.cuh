// Greedy by deferred acceptance: the lower function wins a node and the loser scans on. That ends in the
// serial greedy matching whatever the order of the threads, and of the blocks that share the owners.

#include "workspace.cuh"

INLINE void list_unmatched(Workspace work, u32 function, bool is_covered, Unmatched& unmatched) {
  const u32 before = count_up(is_covered ? unmatched.covered : unmatched.isolated);
  work.entries[is_covered ? before : work.functions - 1 - before] = root_entry(function);
  if (TRIALS_PER_BLOCK > 1) {
    Unmatched& of_trial = counts_of(function).unmatched;
    count_up(is_covered ? of_trial.covered : of_trial.isolated);
  }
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
  rows.open(rows.turn_to(function), NONE);
  // The vote brings the warp together for every step. Without it the compiler joins the threads only after
  // the loop, and each that changes function at a step of its own may go on alone.
  while (__any_sync(WHOLE_WARP, is_busy)) {
    u32 won = NONE;
    u32 loser = FREE;
    const bool has_ended = is_busy && rows.advance([&](u32 node, u32) {
      is_covered = true;
      const u32 previous = atomicMin(work.owner + rows.block_node(node), function);
      if (previous > function) {
        won = node;
        loser = previous;
      }
      return previous > function || (K_EXCEEDS_N && is_hopeless);
    });
    __syncwarp();
    if (!is_busy || !(has_ended || rows.is_exhausted())) continue;
    if (won == NONE) list_unmatched(work, function, is_covered, unmatched);
    if (loser == FREE) {
      if (K_EXCEEDS_N) {
        is_hopeless = atomicAdd(&counters.nodes_taken, (u32)(won != NONE)) == work.max_matched;
        __threadfence_block();
      }
      const u32 item = blockDim.x + count_up(counters.items_begun);
      is_busy = item < items;
      if (!is_busy) continue;
      function = function_of(item);
      is_covered = false;
      won = NONE;
    } else {
      function = loser;
    }
    rows.open(rows.turn_to(function), won);
  }
}

// Greedy for functions `first` to `end` - 1.
template <class Rows> INLINE void offer_functions(Rows& rows, Workspace work, u32 first, u32 end, Unmatched& unmatched) {
  propose(rows, work, end - first, [&](u32 item) { return first + item; }, unmatched);
}

// Thread `thread` of `threads` frees its share of the nodes.
INLINE void free_nodes(Workspace work, u32 thread, u32 threads) {
  for (u32 index = thread; 4 * index < work.nodes; index += threads)
    ((Words*)work.owner)[index] = {FREE, FREE, FREE, FREE};
}

// The whole of greedy in one block, none of whose threads may still be reading greedy's counters.
template <class Rows> INLINE Unmatched greedy(Rows& rows, Workspace work) {
  free_nodes(work, threadIdx.x, blockDim.x);
  if (threadIdx.x == 0) {
    counters.unmatched = {0, 0};
    counters.items_begun = 0;
    counters.items_listed = 0;
    counters.nodes_taken = 0;
  }
  __syncthreads();
  offer_functions(rows, work, 0, work.functions, counters.unmatched);
  __syncthreads();
  return counters.unmatched;
}
