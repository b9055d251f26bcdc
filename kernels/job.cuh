// What the host tells a launch. gpuperc/cuda/job.py fills the same fields in the same order.
//
// The host also defines, for each build:
//   INPUTS     messages to a function
//   DIRECT     rows are darts, not a placement
//   MIXED      direct rows, each function with a threshold of its own
//   CROWDED    K exceeds n
//   CRITICAL   a trial finds its critical threshold
//   FIXED      a trial also counts the costs of fixed assignment
//   IN_SHARED  0, 1 or 2: nothing, the owners, or the search entries too are in shared memory

typedef unsigned char u8;
typedef unsigned int u32;
typedef unsigned long long u64;

struct alignas(16) Words { u32 x, y, z, w; };

struct Leftovers { u32 roots, isolated; };

struct Job {
  u64 first_trial, trials, threshold, top;
  u64 workspace_bytes;  // of one block, or of one trial where greedy is spread
  const u32* functions;
  const u8* first_uses;
  const u32* layer_table;  // its entries' high halves, then their low halves
  const u64* thresholds;
  u8* workspaces;
  u64* next_trial;
  Leftovers* leftovers;  // of each trial, where greedy is spread over blocks; else null
  long long* columns;    // a row for each trial; or null, and then
  u64* counts;           // [copies][statistics][bins]
  u32 round_keys[20];
  u32 K, n, m, words;
  u32 uneven;  // 2^32 mod n
  u32 burst;   // words that a thread scans between looks at what it found
  u32 fixed_nodes;
  u32 trials_a_turn, parts, copies, bins;
};

template <class Number> __device__ __forceinline__ Number least(Number a, Number b) { return a < b ? a : b; }
template <class Number> __device__ __forceinline__ Number most(Number a, Number b) { return a < b ? b : a; }

// Reads what another thread may be changing.
template <class Number> __device__ __forceinline__ Number peek(const Number& place) {
  return *(const volatile Number*)&place;
}
