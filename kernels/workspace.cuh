// The memory of one trial in flight.

constexpr u32 NONE = 0xffffffffu;

// An owner is a function or one of these.
constexpr u32 FREE = 0x7fffffffu;
constexpr u32 SEEN = 0x80000000u;  // plus the search tree that has the node
constexpr u32 DEAD = 0xffffffffu;  // no augmenting path will ever pass through it

// A function in a search tree. The trees' roots come first.
struct alignas(16) Entry {
  union {
    struct { u32 node, from; } path;  // its node and its parent; for a root, the free node found and the finder
    u64 lowest;                       // for an isolated function, the lowest level of its edges
  };
  u32 function;
  union {
    u32 tree;
    u32 is_blocked;  // for a root: its tree has run into another
  };
};

struct Workspace {
  Entry* entries;  // K of them. Greedy's covered leftovers go in from the front, the isolated from the back
  u32* owner;      // n of them, padded to a multiple of 4
  u32* pending;    // K of them, for direct rows: the functions that their first darts did not settle
};

// What the threads of a block tell each other.
struct Tally {
  Leftovers left;
  u32 items_begun, pending, taken;
  u32 tail, augmented, kept;
  u32 missing, fixed_uncovered, fixed_values, fixed_messages;
  u32 is_lacking;
  u64 level, turn;
};
__shared__ Tally tally;

__device__ __forceinline__ Workspace workspace_of(const Job& job, u64 index) {
  extern __shared__ Words shared_memory[];
  u8* global = job.workspaces + index * job.workspace_bytes;
  Entry* entries = IN_SHARED == 2 ? (Entry*)shared_memory : (Entry*)global;
  u32* owner = IN_SHARED == 1 ? (u32*)shared_memory : (u32*)(entries + job.K);
  return {entries, owner, IN_SHARED == 1 ? (u32*)(entries + job.K) : owner + (job.n + 3) / 4 * 4};
}

__device__ __forceinline__ Entry root_entry(u32 function) {
  Entry entry;
  entry.path = {NONE, NONE}, entry.function = function, entry.is_blocked = 0;
  return entry;
}
