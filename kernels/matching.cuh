// From greedy's matching to a maximum one, in phases. A phase grows disjoint breadth-first trees from all
// the unmatched functions at once, and each tree that reaches a free node matches its root.

#include "workspace.cuh"

// Calls `visit(index, node, edge)` on the edges of entries `head` to `tail` - 1, until it returns true or
// `is_wanted(index)` turns false. If the rows are few they are cut into parts, so that every thread has some work.
template <class Rows, class IsWanted, class Visit>
INLINE void scan_entries(Rows& rows, Workspace work, u32 head, u32 tail, IsWanted is_wanted, Visit visit) {
  const u32 length = rows.length();
  const u32 parts = length == 1 ? 1 : min_of(length, max_of(1u, 3 * blockDim.x / (tail - head)));
  const u32 part_length = (length + parts - 1) / parts;
  for (u32 item = threadIdx.x; item < (tail - head) * parts; item += blockDim.x) {
    const u32 index = head + item / parts;
    const u32 start = item % parts * part_length;
    if (start >= length || !is_wanted(index)) continue;
    rows.open_part(work.entries[index].function, start, min_of(part_length, length - start));
    auto take = [&](u32 node, u32 edge) { return visit(index, node, edge); };
    while (!rows.advance(take) && !rows.is_exhausted() && is_wanted(index)) {}
  }
}

struct Forest {
  u32 roots;
  u32 size;       // its entries, the roots included
  u32 augmented;  // the trees that have found a free node
};

// Ends a tree's search: its entry `index` has found a free node. False if another thread has just ended it.
INLINE bool end_path(Workspace work, u32 node, u32 tree, u32 index) {
  if (atomicCAS(&work.entries[tree].path.node, NONE, node) != NONE) return false;
  work.entries[tree].path.from = index;
  atomicAdd(&counters.augmented, 1u);
  return true;
}

template <class Rows> INLINE Forest grow_forest(Rows& rows, Workspace work, u32 roots) {
  Entry* const entries = work.entries;
  if (threadIdx.x == 0) {
    counters.forest_size = roots;
    counters.augmented = 0;
  }
  u32 tree;
  auto is_searching = [&](u32 index) {
    tree = index < roots ? index : entries[index].tree;
    return volatile_load(entries[tree].path.node) == NONE;
  };
  auto visit = [&](u32 index, u32 node, u32) {
    const u32 function = volatile_load(work.owner[node]);
    const u32 holder = (function & SEEN) ? function : atomicCAS(work.owner + node, function, SEEN | tree);
    if ((holder & SEEN) || holder != function) {
      if (holder != (SEEN | tree) && holder != DEAD) entries[tree].is_blocked = 1;
      return false;
    }
    if (function != FREE) {
      Entry child;
      child.path = {node, index};
      child.function = function;
      child.tree = tree;
      entries[atomicAdd(&counters.forest_size, 1u)] = child;
    } else if (!end_path(work, node, tree, index)) {
      atomicExch(work.owner + node, FREE);
    }
    return function == FREE;
  };
  Forest forest = {roots, roots, 0};
  for (u32 head = 0; head < forest.size && forest.augmented < roots;) {
    __syncthreads();
    scan_entries(rows, work, head, forest.size, is_searching, visit);
    __syncthreads();
    head = forest.size;
    forest.size = counters.forest_size;
    forest.augmented = counters.augmented;
  }
  return forest;
}

INLINE bool is_in_forest(Workspace work, u32 node) { return work.owner[node] & SEEN; }

// Moves the roots that search again to the front, and returns their number. counters.roots_kept must be zero.
template <class IsKept> INLINE u32 keep_roots(Workspace work, u32 roots, IsKept is_kept) {
  for (u32 first = 0; first < roots; first += blockDim.x) {
    const u32 tree = first + threadIdx.x;
    const Entry root = tree < roots ? work.entries[tree] : root_entry(NONE);
    __syncthreads();
    if (tree < roots && is_kept(root)) work.entries[atomicAdd(&counters.roots_kept, 1u)] = root_entry(root.function);
  }
  __syncthreads();
  return counters.roots_kept;
}

// Moves the functions along the paths that were found, gives the nodes back to their owners, and returns
// how many roots search again. At a fixed threshold a tree that stalled all by itself is dropped for good.
INLINE u32 augment_and_reset(Workspace work, Forest forest) {
  Entry* const entries = work.entries;
  auto is_dead = [&](const Entry& root) { return !CRITICAL && root.path.node == NONE && !root.is_blocked; };
  if (threadIdx.x == 0) counters.roots_kept = 0;
  for (u32 tree = threadIdx.x; tree < forest.roots; tree += blockDim.x) {
    u32 node = entries[tree].path.node;
    if (node == NONE) continue;
    for (u32 index = entries[tree].path.from; index != tree; index = entries[index].path.from) {
      const u32 vacated = entries[index].path.node;
      entries[index].path.node = node;
      node = vacated;
    }
    entries[tree].path.node = node;
  }
  __syncthreads();
  for (u32 index = threadIdx.x; index < forest.size; index += blockDim.x) {
    const Entry entry = entries[index];
    if (entry.path.node != NONE)
      work.owner[entry.path.node] = index >= forest.roots && is_dead(entries[entry.tree]) ? DEAD : entry.function;
  }
  return keep_roots(work, forest.roots, [&](const Entry& root) { return root.path.node == NONE && !is_dead(root); });
}

// How many of the covered functions that greedy left no matching can add.
template <class Rows, class Work> INLINE u32 match_roots(Rows& rows, Work work, Unmatched unmatched) {
  const u32 matched = rows.arguments.K - unmatched.covered - unmatched.isolated;
  u32 gained = 0;
  u32 roots = unmatched.covered;
  while (roots && matched + gained < rows.arguments.max_matched) {
    const Forest forest = grow_forest(rows, work, roots);
    gained += forest.augmented;
    if (forest.augmented == 0 || forest.augmented == roots) break;
    roots = augment_and_reset(work, forest);
  }
  return unmatched.covered - gained;
}
