// The search of matching.cuh where a node computes up to `arguments.capacity` functions.
//
// Trees are disjoint in their functions, not in their nodes. The entries that reach a full node in the same level
// share out its functions as their children, so that many paths can pass through one node in one phase.
// A child's `path.node` is here its place in `members`.

#include "capacity_greedy.cuh"
#include "matching.cuh"

// Lists the functions of the nodes that have filled up since the last call. A full node stays full.
INLINE void list_members(CapacityWorkspace work, u32 K) {
  auto full_node_of = [&](u32 function) {
    const u32 node = work.node_of[function];
    return node != NONE && work.load[node] == work.capacity ? node : NONE;
  };
  // `visitors` counts a node's functions up, and then down to zero again.
  for (u32 function = threadIdx.x; function < K; function += blockDim.x) {
    const u32 node = full_node_of(function);
    if (node != NONE && atomicAdd(work.visitors + node, 1u) == 0)
      work.first_member[node] = atomicAdd(&counters.members_listed, work.capacity);
  }
  __syncthreads();
  for (u32 function = threadIdx.x; function < K; function += blockDim.x) {
    const u32 node = full_node_of(function);
    if (node == NONE) continue;
    work.members[work.first_member[node] + atomicSub(work.visitors + node, 1u) - 1] = function;
    work.node_of[function] = NONE;
  }
}

// Takes a place on a node that had room when the phase began, for the tree's path that ends at entry `index`.
// It can fail though there is room, but only in a phase that finds some path, and so is followed by another.
INLINE bool end_path_at(CapacityWorkspace work, u32 node, u32 tree, u32 index) {
  if (volatile_load(work.load[node]) >= work.capacity) return false;
  if (atomicAdd(work.load + node, 1u) < work.capacity && end_path(work, node, tree, index)) return true;
  atomicSub(work.load + node, 1u);
  return false;
}

INLINE void note_visitor(CapacityWorkspace work, u32 node, u32 index) {
  if (volatile_load(work.visitors[node]) >= work.capacity) return;
  const u32 turn = atomicAdd(work.visitors + node, 1u);
  if (turn == 0) work.reached[atomicAdd(&counters.nodes_reached, 1u)] = node;
  if (turn < work.capacity) work.visitor_entries[work.first_member[node] + turn] = index;
}

// Fills entries `first` to `end` - 1 with the functions of the nodes that the last level has reached.
INLINE void add_children(CapacityWorkspace work, u32 roots, u32 first, u32 end) {
  for (u32 index = first + threadIdx.x; index < end; index += blockDim.x) {
    const u32 node = work.reached[(index - roots) / work.capacity];
    const u32 member = (index - roots) % work.capacity;
    const u32 parent = work.visitor_entries[work.first_member[node] + member % work.visitors[node]];
    Entry child;
    child.path = {work.first_member[node] + member, parent};
    child.function = work.members[child.path.node];
    child.tree = parent < roots ? parent : work.entries[parent].tree;
    work.entries[index] = child;
  }
}

template <class Rows> INLINE Forest grow_forest(Rows& rows, CapacityWorkspace work, u32 roots) {
  list_members(work, rows.arguments.K);
  if (threadIdx.x == 0) {
    counters.nodes_reached = 0;
    counters.augmented = 0;
  }
  u32 tree;
  auto is_searching = [&](u32 index) {
    tree = index < roots ? index : work.entries[index].tree;
    return volatile_load(work.entries[tree].path.node) == NONE;
  };
  auto visit = [&](u32 index, u32 node, u32) {
    if (work.first_member[node] == NONE) return end_path_at(work, node, tree, index);
    note_visitor(work, node, index);
    return false;
  };
  Forest forest = {roots, roots, 0};
  for (u32 head = 0; head < forest.size;) {
    __syncthreads();
    scan_entries(rows, work, head, forest.size, is_searching, visit);
    __syncthreads();
    forest.augmented = counters.augmented;
    if (forest.augmented == roots) break;
    head = forest.size;
    forest.size = roots + counters.nodes_reached * work.capacity;
    add_children(work, roots, head, forest.size);
  }
  return forest;
}

INLINE bool is_in_forest(CapacityWorkspace work, u32 node) { return work.visitors[node]; }

// Moves the functions along the paths that were found, and returns how many roots search again.
INLINE u32 augment_and_reset(CapacityWorkspace work, Forest forest) {
  const Entry* const entries = work.entries;
  if (threadIdx.x == 0) counters.roots_kept = 0;
  for (u32 tree = threadIdx.x; tree < forest.roots; tree += blockDim.x) {
    if (entries[tree].path.node == NONE) continue;
    u32 index = entries[tree].path.from;
    work.node_of[entries[index].function] = entries[tree].path.node;
    for (; index != tree; index = entries[index].path.from)
      work.members[entries[index].path.node] = entries[entries[index].path.from].function;
  }
  const u32 nodes_reached = (forest.size - forest.roots) / work.capacity;
  for (u32 index = threadIdx.x; index < nodes_reached; index += blockDim.x) work.visitors[work.reached[index]] = 0;
  return keep_roots(work, forest.roots, [](const Entry& root) { return root.path.node == NONE; });
}
