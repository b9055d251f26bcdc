// The memory of the trials that one block is running. gpuperc/backends/cuda/shapes.py computes its size.

#include "arguments.cuh"

enum class InShared { NOTHING, OWNERS, EVERYTHING };
constexpr InShared SHARED_PART = InShared::IN_SHARED;

// A node's owner is a function or one of these.
constexpr u32 FREE = 0x7fffffffu;
constexpr u32 SEEN = 0x80000000u;  // plus the search tree that has the node
constexpr u32 DEAD = 0xffffffffu;  // no augmenting path will ever pass through the node

// A function in a search tree. The trees' roots, which are the unmatched functions, come first.
struct alignas(16) Entry {
  union {
    struct {
      u32 node;  // the function's node; for a root, the free node that its tree has found
      u32 from;  // the parent's entry; for a root, the entry that found the free node
    } path;
    u64 lowest;  // for an isolated function of a critical trial, the lowest level of its edges
  };
  u32 function;
  union {
    u32 tree;
    u32 is_blocked;  // for a root: its tree has run into another
  };
};

INLINE Entry root_entry(u32 function) {
  Entry entry;
  entry.path = {NONE, NONE};
  entry.function = function;
  entry.is_blocked = 0;
  return entry;
}

struct Workspace {
  // The sizes of all the block's trials together.
  u32 functions;
  u32 nodes;
  u32 max_matched;

  Entry* entries;  // one for each function. Greedy lists the covered from the front, the isolated from the back
  u32* owner;      // one for each node
  u32* row_cache;  // of rows/cached.cuh
  u8* scratch;     // the row source's own, aligned to 16 bytes
};

// The statistics of one of a block's trials.
struct TrialCounts {
  Unmatched unmatched;  // these two are kept only where a block has several trials
  u32 augmented;
  u32 missing;
};

// What the threads of a block tell each other.
struct Counters {
  // Greedy.
  Unmatched unmatched;
  u32 items_begun;
  u32 items_listed;
  u32 nodes_taken;
  // The search.
  u32 forest_size;
  u32 augmented;
  u32 roots_kept;
  // Greedy and the search with a capacity.
  u32 refusals;
  u32 members_listed;
  u32 nodes_reached;
  // Critical trials.
  u32 is_still_isolated;
  u64 level;
  // Statistics.
  TrialCounts trials[TRIALS_PER_BLOCK];
  u32 fixed_uncovered;
  u32 fixed_intermediate;
  u32 fixed_raw;
  // The first trial of the block's turn.
  u64 turn;
};
__shared__ Counters counters;
extern __shared__ Words shared_memory[];

INLINE TrialCounts& counts_of(u32 function) { return counters.trials[function % TRIALS_PER_BLOCK]; }

// The length of an array of words, rounded up so that the next array is aligned.
INLINE u32 padded(u32 words) { return (words + 3) / 4 * 4; }

// In order: the entries, any other arrays by function, the owners, any other arrays by node, any cached rows,
// and the scratch. The other arrays are those of capacity_greedy.cuh.
INLINE Workspace workspace_of(const KernelArguments& arguments, u64 index) {
  Workspace work;
  work.functions = TRIALS_PER_BLOCK * arguments.K;
  work.nodes = TRIALS_PER_BLOCK * arguments.n;
  work.max_matched = TRIALS_PER_BLOCK * arguments.max_matched;
  const u32 function_words = HAS_CAPACITY ? 3 * padded(work.functions) : 0;
  const u32 node_words = (HAS_CAPACITY ? 5 : 1) * padded(work.nodes);
  u8* const global = arguments.workspaces + index * arguments.workspace_bytes;
  work.entries = SHARED_PART == InShared::EVERYTHING ? (Entry*)shared_memory : (Entry*)global;
  u32* const after_functions = (u32*)(work.entries + work.functions) + function_words;
  work.owner = SHARED_PART == InShared::OWNERS ? (u32*)shared_memory : after_functions;
  work.row_cache = SHARED_PART == InShared::OWNERS ? after_functions : after_functions + node_words;
  work.scratch = (u8*)(work.row_cache + (CACHES_ROWS ? (u64)work.functions * arguments.cached_row_words : 0));
  return work;
}
