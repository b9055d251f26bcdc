// What the host tells a launch. gpuperc/backends/cuda/arguments.py fills the same fields in the same order.
//
// gpuperc/backends/cuda/source.py also defines these for each build:
//   ROW_SOURCE        the header that defines `Rows`
//   SOURCE_FIELDS     that row source's own tables and numbers
//   STATISTICS        how many statistics a trial has
//   COLUMN_<NAME>     the column of each of them, such as COLUMN_ISOLATED
//   CRITICAL          a trial finds its critical threshold
//   WHOLE_THRESHOLDS  a threshold is a number of replicas or of messages, not a scaled p
//   HAS_CAPACITY      a node can take more than one function
//   K_EXCEEDS_N       there are more functions than the nodes can take
//   TRIALS_PER_BLOCK  how many trials a block runs at once, a power of two (rows/interface.cuh)
//   CACHES_ROWS       each row is scanned once and kept (rows/cached.cuh)
//   IN_SHARED         which part of the workspace is in shared memory

#include "basics.cuh"

// The functions that greedy left without a node.
struct Unmatched {
  u32 covered;   // some node could compute them
  u32 isolated;  // no node could
};

struct KernelArguments {
  u64 first_trial;
  u64 trials;
  u64 first_row;        // the first trial that has a row in `columns`
  u64 threshold;        // for critical trials, where the search starts
  u64 max_threshold;    // at which a critical trial has every edge
  u64 workspace_bytes;  // of one block, or of one trial under multi-block greedy
  u8* workspaces;
  u64* next_trial;
  Unmatched* unmatched;  // of each trial under multi-block greedy, and otherwise null
  long long* columns;    // a row of statistics for each trial from `first_row` on
  u64* counts;           // [copies][STATISTICS][bins], or null if the trials are not to be counted
  u32 round_keys[20];
  u32 K;
  u32 n;  // rows name only nodes below this
  u32 m;
  u32 max_matched;  // K, or all that the nodes can take if that is fewer
  u32 capacity;     // the functions that a node can take, at most K
  u32 fixed_nodes;
  u32 cached_row_words;
  u32 trials_per_turn;  // for each of a block's TRIALS_PER_BLOCK
  u32 blocks_per_trial;
  u32 copies;
  u32 bins;
  SOURCE_FIELDS
};
