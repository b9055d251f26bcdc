// Rows of a swept placement. A row lies within the darts of its throwers: the function and its later neighbours.
// Unless a source of the thrower's screen hits the same node, an own dart covers and a neighbour's can be passed over.
//
// A scan reads a segment at a time, which is a run of nodes in one tile. Each thrower in turn may lower the segment's
// first covering node. A piece of a row is 2^piece_shift nodes.

#include "interface.cuh"
#include "swept_cells.cuh"

#if CRITICAL
constexpr u32 LEVEL_PART = 6;
// The sweep's threshold is `arguments.sweep_scale` times 2^SPARE_BITS.
constexpr u32 SPARE_BITS = 16;
constexpr u32 LEVEL_SHIFT = 31 - SPARE_BITS;
#endif

struct SweptRows : RowSource {
  u64 threshold;
  u32 function;
  u32 first_thrower;  // the function itself
  u32 end_thrower;
  u32 low;  // the segment
  u32 high;
  u32 nodes_left;  // from `low` on
  u32 thrower;
  u32 from;       // where the thrower's next dart may be
  u32 candidate;  // its dart that is being screened, or NONE
  u32 place;      // in the screen
  u32 end_place;
  bool has_more_darts;  // beyond the candidate
  bool has_found;       // node `high` covers
  bool is_unsettled;    // the screen was hit

  INLINE void set_threshold(u64 to) {
    threshold = to;
    __syncthreads();
  }

  INLINE u32 length() const { return ((arguments.n - 1) >> arguments.piece_shift) + 1; }
  INLINE bool is_exhausted() const { return nodes_left == 0; }

  INLINE void open_part(u32 opened, u32 first_piece, u32 pieces) {
    const u32 first = first_piece << arguments.piece_shift;
    start_scan(opened, first, min_of(pieces << arguments.piece_shift, arguments.n - first));
  }

  // Each function starts at a word of 32 nodes of its own, and goes up and round.
  INLINE void open(u32 opened, u32 lost) {
    const u32 n = arguments.n;
    const u32 first = 32 * __umulhi(opened * 0x9E3779B9u, (n + 31) / 32);
    if (CRITICAL) {
      // Any order will do, so it goes round twice: with its own darts alone, which nearly always find a node, and
      // then with all.
      start_scan(opened, first, 2 * n);
    } else {
      const u32 node = lost == NONE ? first : lost;
      start_scan(opened, node, first - node + (node < first ? 0 : n));
    }
  }

  // Every step reads one tile, and whatever takes longer waits for the end of the steps, so a warp stays together.
  template <class Take> INLINE bool advance(Take take) {
#if CRITICAL
    if (threshold > sweep_threshold()) {
      // Any node may cover, so each is tried.
      const u32 node = low;
      next_segment(low + 1);
      return level(node, 0) < threshold && take(node, 0);
    }
#endif
    for (u32 steps = arguments.steps_per_scan; steps && thrower < stop_thrower() && !is_unsettled; --steps) step();
    if (is_unsettled) conclude(cells().holds_all(function, candidate));
    if (!has_found || thrower < stop_thrower()) {
      if (thrower == stop_thrower() && nodes_left) next_segment(high);
      return false;
    }
    const u32 node = high;
    next_segment(node + 1);
    return take(node, 0);
  }

#if CRITICAL
  // A cell's level is uniform below the sweep's threshold if the sweep leaves it held, and uniform above it if not.
  INLINE u64 level(u32 node, u32) const {
    const u64 room = (arguments.max_threshold - sweep_threshold()) >> SPARE_BITS;
    u64 highest = 0;
#pragma unroll 1
    for (u32 slot = 0; slot < INPUTS; ++slot) {
      const u32 message = cells().input_of(function, slot);
      const u64 uniform = level_uniform(message, node);
      const u64 cell_level = cells().is_held(message, node) ? (uniform * arguments.sweep_scale) >> LEVEL_SHIFT
                                                            : sweep_threshold() + ((uniform * room) >> LEVEL_SHIFT);
      highest = max_of(highest, cell_level);
    }
    return highest;
  }

  // It stops once at the sweep's threshold, above which edges are costly to find.
  INLINE u64 wider(u64 narrow) const {
    return min_of(narrow + narrow / 8 + 1, narrow < sweep_threshold() ? sweep_threshold() : arguments.max_threshold);
  }
#endif

  INLINE bool is_held(u32 message) const {
    for (u32 index = arguments.first_source[message]; index < arguments.first_source[message + 1]; ++index) {
      const u32 source = arguments.sources[index];
      for (u32 node = 0; node < arguments.n;) {
        const u32 end = tile_end(source, node);
        const Landed landed = cells().darts_within(source, node, end);
        if (landed.count && cells().is_held(message, landed.lowest)) return true;
        node = landed.count > 1 ? landed.lowest + 1 : end;
      }
    }
    return false;
  }

 private:
  INLINE SweptCells cells() const { return {arguments, trial}; }

  INLINE u32 tile_end(u32 source, u32 node) const {
    return min_of((node | ((1u << cells().tile_shift(source)) - 1)) + 1, arguments.n);
  }

  // In the first of its two rounds, a critical scan stops after the function itself.
  INLINE u32 stop_thrower() const { return CRITICAL && nodes_left > arguments.n ? first_thrower + 1 : end_thrower; }

  INLINE void start_scan(u32 opened, u32 node, u32 nodes) {
    function = opened;
    first_thrower = arguments.first_thrower[opened];
    end_thrower = arguments.first_thrower[opened + 1];
    low = node;
    nodes_left = nodes;
    is_unsettled = false;
    next_segment(node);
  }

  // No later neighbour's tiles are narrower than the function's own, so the segment lies in one of each.
  INLINE void next_segment(u32 node) {
    nodes_left -= node - low;
    low = node == arguments.n ? 0 : node;
    const u32 left_in_round = CRITICAL && nodes_left > arguments.n ? nodes_left - arguments.n : nodes_left;
    high = min_of(tile_end(arguments.throwers[first_thrower], low), low + left_in_round);
    thrower = nodes_left ? first_thrower : end_thrower;
    from = low;
    candidate = NONE;
    has_found = false;
  }

  // Looks for the thrower's next candidate, or tests the candidate against one source of its screen.
  INLINE void step() {
    const bool is_test = candidate != NONE;
    const u32 source = *(is_test ? arguments.screens + place : arguments.throwers + thrower);
    const Landed landed = cells().darts_within(source, is_test ? candidate : from, is_test ? candidate + 1 : high);
    if (is_test) {
      is_unsettled = landed.count;
      ++place;
    } else {
      candidate = landed.lowest;
      has_more_darts = landed.count > 1;
      place = arguments.screen_starts[thrower];
      end_place = arguments.screen_starts[thrower + 1];
    }
    const bool is_ruled_out = !is_test && (candidate == NONE || has_high_level(candidate));
    if (is_unsettled || !(is_ruled_out || place == end_place)) return;
    conclude(!is_ruled_out && thrower == first_thrower);
    if (thrower == stop_thrower() && !has_found) next_segment(high);
  }

  INLINE void conclude(bool candidate_covers) {
    if (candidate_covers) high = candidate;
    has_found |= candidate_covers;
    const bool stays = has_more_darts && !candidate_covers;
    from = stays ? candidate + 1 : low;
    thrower += !stays;
    candidate = NONE;
    is_unsettled = false;
  }

#if CRITICAL
  INLINE u64 sweep_threshold() const { return (u64)arguments.sweep_scale << SPARE_BITS; }

  INLINE u64 level_uniform(u32 message, u32 node) const {
    return philox(arguments, trial, (LEVEL_PART << PART_SHIFT) | node, message).x >> 1;
  }

  // Whether the edge is absent at this threshold even if the sweep leaves all its cells held.
  INLINE bool has_high_level(u32 node) const {
    u64 uniform = 0;
#pragma unroll
    for (u32 slot = 0; slot < INPUTS; ++slot)
      uniform = max_of(uniform, level_uniform(cells().input_of(function, slot), node));
    return (uniform * arguments.sweep_scale) >> LEVEL_SHIFT >= threshold;
  }
#else
  INLINE bool has_high_level(u32) const { return false; }
#endif
};

using Rows = SweptRows;
