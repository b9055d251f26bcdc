// Rows drawn without a placement: each is layers of darts, a Poisson number to a layer, at uniform nodes.
// A position is a layer and a block of four words. A layer's first word, the high half of a uniform,
// decides how many darts it has, and the other words are the darts.
// The host defines MIXED_ARITY: functions differ in length, so that each has a threshold of its own.

#include "../greedy.cuh"
#include "../philox.cuh"
#include "interface.cuh"

constexpr u32 BLOCK_BITS = 5;
constexpr u32 LAST_BLOCK = (1u << BLOCK_BITS) - 1;
constexpr u32 TABLE_LENGTH = 4 << BLOCK_BITS;  // the layer table has its entries' high halves, then their low halves
constexpr u32 ARRIVALS = 0x80000000u;          // added to the subject for the darts' arrival times
constexpr u64 LAYER = 1ull << 32;              // the levels that one layer spans

struct DirectRows : RowSource {
  u64 threshold;
  u32 function;
  u32 position;
  u32 high_half;

  INLINE void set_threshold(u64 to) {
    threshold = to;
    __syncthreads();
  }

  INLINE u32 length() const { return 1; }
  INLINE bool is_exhausted() const {
    if constexpr (CRITICAL || MIXED_ARITY) return layer_start() >= threshold;
    return (position >> BLOCK_BITS) >= (u32)(threshold >> 32);
  }

  INLINE void open_part(u32 opened, u32, u32) {
    function = opened;
    position = 0;
    if constexpr (MIXED_ARITY) threshold = arguments.thresholds[opened];
  }

  // A function that has lost a node starts over: lower functions have all the nodes that it tried before.
  INLINE void open(u32 opened, u32) { open_part(opened, 0, 1); }

  // Offers the darts of one block.
  template <class Take> INLINE bool advance(Take take) {
    const Words block = philox(arguments, trial, position, function);
    const u32 first_word = 4 * (position & LAST_BLOCK);
    const u32 used = words_used(first_word, block.x);
    // Only a layer that the threshold cuts needs its darts' arrivals.
    const bool is_cut = (CRITICAL || MIXED_ARITY) && threshold - layer_start() < LAYER;
    const Words times = is_cut ? arrivals(position) : Words{};
#pragma unroll
    for (int index = 0; index < 4; ++index) {
      const u64 product = (u64)word_of(block, index) * arguments.n;
      const bool lands = index < used && (index || first_word) && (u32)product >= arguments.reject_below;
      if (!lands || (is_cut && word_of(times, index) >= (u32)threshold)) continue;
      if (take((u32)(product >> 32), index)) return true;
    }
    position = (used > 4 ? position : position | LAST_BLOCK) + 1;
    return false;
  }

  INLINE u64 level(u32, u32 dart) const { return layer_start() + word_of(arrivals(position), dart); }
  INLINE u64 wider(u64 from) const { return min_of(from + LAYER, arguments.max_threshold); }

  // Whether every row has all of its first layer, so that `first_block` applies.
  INLINE bool has_whole_first_layer() const { return !MIXED_ARITY && threshold >= LAYER; }

  // What is certain from a row's first block alone.
  struct FirstBlock {
    u32 nodes[3];
    bool lands[3];  // whether the row has that dart
    bool is_empty;
  };

  // `limits` is the start of the layer table.
  INLINE FirstBlock first_block(u32 of_function, Words limits) const {
    const Words block = philox(arguments, trial, 0, of_function);
    FirstBlock known;
    known.is_empty = block.x < (threshold == LAYER ? limits.x : 0);
#pragma unroll
    for (int dart = 0; dart < 3; ++dart) {
      const u64 product = (u64)word_of(block, dart + 1) * arguments.n;
      known.nodes[dart] = product >> 32;
      known.lands[dart] = block.x > word_of(limits, dart) && (u32)product >= arguments.reject_below;
    }
    return known;
  }

 private:
  // How many of the five words from `first_word` on the layer uses. The first is known to be used.
  INLINE u32 words_used(u32 first_word, u32 drawn) {
    if (first_word == 0) high_half = drawn;
    const u32* const table = arguments.layer_table;
    const Words limits = *(const Words*)(table + first_word);
    u32 used = 1 + (high_half > limits.x) + (high_half > limits.y) + (high_half > limits.z) + (high_half > limits.w);
    if (high_half == limits.x || high_half == limits.y || high_half == limits.z || high_half == limits.w) {
      // Once in a billion layers the uniform's low half matters.
      const u32 low_half = arrivals(position & ~LAST_BLOCK).x;
#pragma unroll 1
      for (u32 entry = first_word; entry < first_word + 4; ++entry)
        used += high_half == table[entry] && low_half > table[TABLE_LENGTH + entry];
    }
    return used;
  }
  INLINE Words arrivals(u32 at) const { return philox(arguments, trial, at, function | ARRIVALS); }
  INLINE u64 layer_start() const { return (position >> BLOCK_BITS) * LAYER; }
};

using Rows = DirectRows;

// Nearly every direct row ends on a free node among its first three darts, so all threads try those in lockstep.
// The functions that this leaves unsettled are listed in the scratch, a word for each, and go the general way.
INLINE void offer_functions(DirectRows& rows, Workspace work, u32 first, u32 end, Unmatched& unmatched) {
  const bool tries_first_blocks = !K_EXCEEDS_N && rows.has_whole_first_layer();
  u32* const unsettled = (u32*)work.scratch + first;
  if (tries_first_blocks) {
    const Words limits = *(const Words*)rows.arguments.layer_table;
    u32 isolated = 0;
    for (u32 function = first + threadIdx.x; function < end; function += blockDim.x) {
      const DirectRows::FirstBlock block = rows.first_block(rows.turn_to(function), limits);
      u32 previous = 0;
#pragma unroll
      for (int dart = 0; dart < 3; ++dart) {
        u32* const owner = work.owner + rows.block_node(block.nodes[dart]);
        if (block.lands[dart] && previous <= function) previous = atomicMin(owner, function);
      }
      // Only a critical trial comes back to its isolated functions, and so needs them listed.
      const bool is_dropped = block.is_empty && !CRITICAL;
      isolated += is_dropped;
      // Unless a free node was won, this function has found none yet, or has displaced a higher one.
      if (previous != FREE && !is_dropped) unsettled[count_up(counters.items_listed)] = max_of(previous, function);
    }
    if (isolated) atomicAdd(&unmatched.isolated, isolated);
    // A thread's functions are all of one trial, since the trials of a block divide its threads.
    if (TRIALS_PER_BLOCK > 1) atomicAdd(&counts_of(threadIdx.x).unmatched.isolated, isolated);
    __syncthreads();
  }
  const u32 items = tries_first_blocks ? counters.items_listed : end - first;
  propose(rows, work, items, [&](u32 item) { return tries_first_blocks ? unsettled[item] : first + item; }, unmatched);
}
