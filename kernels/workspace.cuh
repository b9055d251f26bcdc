// The memory of one trial in flight. gpuperc/backends/cuda/shapes.py computes its size.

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
  Entry* entries;  // K of them. Greedy lists its covered functions from the front, the isolated from the back
  u32* owner;      // n of them, padded to a multiple of 4
  u8* scratch;     // the row source's own, aligned to 16 bytes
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
  // Critical trials.
  u32 is_still_isolated;
  u64 level;
  // Statistics.
  u32 missing;
  u32 fixed_uncovered;
  u32 fixed_intermediate;
  u32 fixed_raw;
  // The first trial of the block's turn.
  u64 turn;
};
__shared__ Counters counters;
extern __shared__ Words shared_memory[];

INLINE Workspace workspace_of(const KernelArguments& arguments, u64 index) {
  u8* const global = arguments.workspaces + index * arguments.workspace_bytes;
  const u32 owner_words = (arguments.n + 3) / 4 * 4;
  Workspace work;
  work.entries = SHARED_PART == InShared::EVERYTHING ? (Entry*)shared_memory : (Entry*)global;
  u32* const after_entries = (u32*)(work.entries + arguments.K);
  work.owner = SHARED_PART == InShared::OWNERS ? (u32*)shared_memory : after_entries;
  work.scratch = (u8*)(SHARED_PART == InShared::OWNERS ? after_entries : after_entries + owner_words);
  return work;
}
