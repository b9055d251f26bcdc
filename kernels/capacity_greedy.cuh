// Greedy where a node computes up to `arguments.capacity` functions. It keeps a load for each node.
//
// The functions go in waves, one to a thread. Each claims the first node of its scan that is open to it. A node with
// too many claims keeps its lowest functions, and the others scan on. That is deferred acceptance again, and so ends
// in the serial greedy assignment. A node's `owner` is here the highest function that it may still accept.

#include "greedy.cuh"

// Adds to a workspace the arrays for which `workspace_of` has left room.
struct CapacityWorkspace : Workspace {
  u32 capacity;
  // By node.
  u32* load;
  u32* first_member;  // where `members` lists a full node's functions, or NONE until it does
  u32* visitors;      // how many entries have reached the node in this phase of the search
  u32* reached;       // the full nodes in the order in which the search has reached them
  // By function.
  u32* node_of;  // NONE if the function has no node, or is listed in `members`
  // By place in the lists of the full nodes.
  u32* members;
  u32* visitor_entries;

  INLINE CapacityWorkspace(const KernelArguments& arguments, Workspace work) : Workspace(work) {
    capacity = arguments.capacity;
    load = owner + padded(arguments.n);
    first_member = load + padded(arguments.n);
    visitors = first_member + padded(arguments.n);
    reached = visitors + padded(arguments.n);
    node_of = (u32*)(entries + arguments.K);
    members = node_of + padded(arguments.K);
    visitor_entries = members + padded(arguments.K);
  }
};

// Puts the function on the first node of its scan that is open to it, or lists it as unmatched.
// `lost` is the node that has turned it away, if any. `are_all_full` says that no node is open to any function.
template <class Rows> INLINE u32 claim_node(Rows& rows, CapacityWorkspace work, u32 function, u32 lost, bool are_all_full) {
  u32 claimed = NONE;
  bool is_covered = lost != NONE;
  auto take = [&](u32 node, u32) {
    is_covered = true;
    if (function <= work.owner[node]) claimed = node;
    return claimed != NONE || are_all_full;
  };
  rows.open(function, lost);
  while (!rows.advance(take) && !rows.is_exhausted()) {}
  work.node_of[function] = claimed;
  if (claimed == NONE) {
    list_unmatched(work, function, is_covered, counters.unmatched);
  } else {
    atomicAdd(work.load + claimed, 1u);
  }
  return claimed;
}

// Whether the node has room for the function once all lower ones have theirs. A full node is closed to those above.
INLINE bool keeps_claim(CapacityWorkspace work, u32 function, u32 node, u32 wave_end) {
  const u32 load = work.load[node];
  if (load == work.capacity) atomicMin(work.owner + node, wave_end - 1);
  if (load <= work.capacity) return true;
  u32 rank = load;  // among the node's claims, counted from 1
  for (u32 other = function + 1; other < wave_end; ++other) rank -= work.node_of[other] == node;
  if (rank == work.capacity) work.owner[node] = function;
  return rank <= work.capacity;
}

template <class Rows> INLINE Unmatched greedy(Rows& rows, CapacityWorkspace work) {
  const KernelArguments& arguments = rows.arguments;
  for (u32 node = threadIdx.x; node < arguments.n; node += blockDim.x) {
    work.owner[node] = FREE;
    work.load[node] = 0;
    work.first_member[node] = NONE;
    work.visitors[node] = 0;
  }
  if (threadIdx.x == 0) {
    counters.unmatched = {0, 0};
    counters.refusals = 0;
    counters.members_listed = 0;
  }
  __syncthreads();
  u32 refusals = 0;
  Unmatched unmatched = {0, 0};
  for (u32 first = 0; first < arguments.K; first += blockDim.x) {
    const u32 function = first + threadIdx.x;
    const u32 wave_end = min_of(first + blockDim.x, arguments.K);
    const bool are_all_full = K_EXCEEDS_N && first - unmatched.covered - unmatched.isolated == arguments.max_matched;
    bool is_searching = function < wave_end;
    u32 node = NONE;
    while (true) {
      if (is_searching) node = claim_node(rows, work, function, node, are_all_full);
      __syncthreads();
      unmatched = counters.unmatched;
      is_searching = node != NONE && !keeps_claim(work, function, node, wave_end);
      if (is_searching) atomicAdd(&counters.refusals, 1u);
      __syncthreads();
      if (counters.refusals == refusals) break;
      refusals = counters.refusals;
      if (is_searching) atomicSub(work.load + node, 1u);
    }
  }
  return unmatched;
}
