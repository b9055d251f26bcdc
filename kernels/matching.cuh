// From greedy's matching to a maximum one, in phases. A phase grows disjoint breadth-first trees from all
// the unmatched functions at once, and each tree that reaches a free node matches its root.

#include "workspace.cuh"

// Calls `visit(index, node, edge)` on the edges of entries `head` to `tail` - 1, but for those that are not
// wanted. It may leave a row once `visit` returns true or `is_wanted(index)` false.
// Few rows are cut into parts, so that every thread has some work.
template <class Rows, class IsWanted, class Visit>
INLINE void scan_entries(Rows& rows, Workspace work, u32 head, u32 tail, IsWanted is_wanted, Visit visit) {
  const u32 length = rows.length();
  // A row's parts are a power of two: about three for each thread, unless the row has too few pieces.
  const u32 wanted_bits = bits_of((3 * blockDim.x) >> bits_of(tail - head));
  const u32 part_bits = length == 1 ? 0 : min_of(wanted_bits, bits_of(length - 1));
  const u32 part_length = ((length - 1) >> part_bits) + 1;
  const u32 items = (tail - head) << part_bits;
  u32 item = threadIdx.x;
  u32 index;
  auto open_next = [&] {
    for (; item < items; item += blockDim.x) {
      index = head + (item >> part_bits);
      const u32 start = (item & ((1u << part_bits) - 1)) * part_length;
      if (start >= length || !is_wanted(index)) continue;
      rows.open_part(rows.turn_to(work.entries[index].function), start, min_of(part_length, length - start));
      item += blockDim.x;
      return true;
    }
    return false;
  };
  // A row of one piece is short, and costs less to finish than to watch.
  const bool stops_early = length > 1;
  auto take = [&](u32 node, u32 edge) { return visit(index, rows.block_node(node), edge) && stops_early; };
  // A thread whose row has ended starts its next without waiting for the others' rows.
  bool is_busy = open_next();
  while (__any_sync(WHOLE_WARP, is_busy)) {
    const bool has_ended = is_busy && (rows.advance(take) || rows.is_exhausted() || (stops_early && !is_wanted(index)));
    __syncwarp();
    if (has_ended) is_busy = open_next();
  }
}

struct Forest {
  u32 roots;
  u32 size;       // its entries, the roots included
  u32 augmented;  // the trees that have found a free node
};

// Ends a tree's search: its entry `index` has found a free node. False if it had ended already.
INLINE bool end_path(Workspace work, u32 node, u32 tree, u32 index) {
  if (atomicCAS(&work.entries[tree].path.node, NONE, node) != NONE) return false;
  work.entries[tree].path.from = index;
  count_up(counters.augmented);
  if (TRIALS_PER_BLOCK > 1) count_up(counts_of(work.entries[tree].function).augmented);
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
    return (index < roots && rows.length() == 1) || volatile_load(entries[tree].path.node) == NONE;
  };
  auto visit = [&](u32 index, u32 node, u32) {
    // A later tree may overwrite the mark. The first then counts as blocked, which only makes it search again.
    const u32 function = atomicMax(work.owner + node, SEEN | tree);
    if ((function & SEEN) && function != (SEEN | tree) && function != DEAD) entries[tree].is_blocked = 1;
    if (function < FREE) {
      Entry child;
      child.path = {node, index};
      child.function = function;
      child.tree = tree;
      entries[count_up(counters.forest_size)] = child;
    }
    if (function == FREE && !end_path(work, node, tree, index)) atomicExch(work.owner + node, FREE);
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
  const u32 matched = work.functions - unmatched.covered - unmatched.isolated;
  u32 gained = 0;
  u32 roots = unmatched.covered;
  while (roots && matched + gained < work.max_matched) {
    const Forest forest = grow_forest(rows, work, roots);
    gained += forest.augmented;
    if (forest.augmented == 0 || forest.augmented == roots) break;
    roots = augment_and_reset(work, forest);
  }
  return unmatched.covered - gained;
}
