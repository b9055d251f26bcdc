// Greedy by deferred acceptance: the lower function wins a node and the loser scans on. That ends in the
// serial greedy matching whatever the order of the threads, and of the blocks that share the owners.

constexpr u32 WHOLE_WARP = 0xffffffffu;

// Sees `function_of(item)` through for each item below `items`, and every function that it displaces.
// The whole block calls this.
template <class Rows, class FunctionOf>
__device__ __forceinline__ void propose(Rows& rows, Workspace work, u32 items, FunctionOf function_of, Leftovers& left) {
  const Job& job = rows.job;
  bool is_busy = threadIdx.x < items;
  u32 function = is_busy ? function_of(threadIdx.x) : 0;
  // A function that starts after the last node has gone can win none, and only looks whether it is covered.
  bool is_covered = false, is_hopeless = false;
  rows.open(function, NONE);
  // The vote brings the warp together for every step. Without it the compiler joins the threads only after
  // the loop, and each that changes function at a step of its own may go on alone.
  while (__any_sync(WHOLE_WARP, is_busy)) {
    u32 won = NONE, loser = FREE;
    const bool has_ended = is_busy && rows.advance([&](u32 node, u32) {
      is_covered = true;
      const u32 previous = atomicMin(work.owner + node, function);
      if (previous > function) won = node, loser = previous;
      return previous > function || (CROWDED && is_hopeless);
    });
    __syncwarp();
    if (!is_busy || !(has_ended || rows.is_exhausted())) continue;
    if (won == NONE) {
      const u32 index = is_covered ? atomicAdd(&left.roots, 1u) : job.K - 1 - atomicAdd(&left.isolated, 1u);
      work.entries[index] = root_entry(function);
    }
    if (loser == FREE) {
      if (CROWDED) {
        is_hopeless = atomicAdd(&tally.taken, (u32)(won != NONE)) == job.n;
        __threadfence_block();
      }
      const u32 item = blockDim.x + atomicAdd(&tally.items_begun, 1u);
      is_busy = item < items;
      if (!is_busy) continue;
      function = function_of(item), is_covered = false, won = NONE;
    } else {
      function = loser;
    }
    rows.open(function, won);
  }
}

// Greedy for functions `first` to `end` - 1.
__device__ __forceinline__ void offer_functions(PlacementRows& rows, Workspace work, u32 first, u32 end, Leftovers& left) {
  propose(rows, work, end - first, [&](u32 item) { return first + item; }, left);
}

// Nearly every direct row ends on a free node among its first three darts. Those go by in lockstep.
__device__ __forceinline__ void offer_functions(DirectRows& rows, Workspace work, u32 first, u32 end, Leftovers& left) {
  const bool opens_whole = !CROWDED && rows.opens_whole();
  u32* pending = work.pending + first;
  if (opens_whole) {
    const Words limits = *(const Words*)rows.job.layer_table;
    u32 isolated = 0;
    for (u32 function = first + threadIdx.x; function < end; function += blockDim.x) {
      const DirectRows::Opening opening = rows.opening(function, limits);
      u32 previous = 0;
#pragma unroll
      for (u32 node : opening.nodes)
        if (previous <= function && node != NONE) previous = atomicMin(work.owner + node, function);
      // Only a critical trial comes back to its isolated functions.
      if (opening.is_empty && !CRITICAL) ++isolated;
      else if (previous != FREE) pending[atomicAdd(&tally.pending, 1u)] = most(previous, function);
    }
    if (isolated) atomicAdd(&left.isolated, isolated);
    __syncthreads();
  }
  const u32 items = opens_whole ? tally.pending : end - first;
  propose(rows, work, items, [&](u32 item) { return opens_whole ? pending[item] : first + item; }, left);
}

// Thread `thread` of `threads` frees its share of the nodes.
__device__ __forceinline__ void free_nodes(const Job& job, Workspace work, u32 thread, u32 threads) {
  for (u32 index = thread; 4 * index < job.n; index += threads) ((Words*)work.owner)[index] = {FREE, FREE, FREE, FREE};
}

// The whole of greedy in one block, none of whose threads may still be reading the tally.
template <class Rows> __device__ __forceinline__ Leftovers greedy(Rows& rows, Workspace work) {
  free_nodes(rows.job, work, threadIdx.x, blockDim.x);
  if (threadIdx.x == 0) tally.left = {0, 0}, tally.items_begun = tally.pending = tally.taken = 0;
  __syncthreads();
  offer_functions(rows, work, 0, rows.job.K, tally.left);
  __syncthreads();
  return tally.left;
}
