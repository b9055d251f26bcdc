// Rows read from a Bernoulli placement, which is never stored. A piece of a row is a word of 32 nodes.
// The host defines INPUTS, the number of messages to a function.

#include "../laws/bernoulli.cuh"
#include "interface.cuh"

struct PlacementRows : RowSource {
  u32 everyone;  // all 32 nodes, or none if the threshold is 0
  u32 messages[INPUTS];
  u32 tied[INPUTS];
  u32 alive;     // the nodes of the word that may still hold every input
  u32 position;  // the word and the depth
  u32 end;       // the word at which the scan ends, or goes round
  u32 end_after_wrap;

  INLINE void set_threshold(u64 threshold) {
    everyone = threshold ? ALL_BITS : 0;
    set_limit_planes(threshold);
  }

  INLINE u32 length() const { return arguments.words; }
  INLINE bool is_exhausted() const { return position == end; }

  INLINE void open_part(u32 function, u32 word, u32 words) {
#pragma unroll
    for (int slot = 0; slot < INPUTS; ++slot) {
      messages[slot] = arguments.functions[function * INPUTS + slot];
      tied[slot] = ALL_BITS;
    }
    position = word;
    end = min_of(word + words, arguments.words);
    end_after_wrap = word + words - end;
    alive = everyone;
  }

  INLINE void open(u32 function, u32 lost) {
    const WordSpan span = greedy_span(function, lost, arguments.words);
    open_part(function, span.first, span.count);
  }

  // Every step is the same work, and the nodes found wait for the end of the steps, so a warp stays together.
  template <class Take> INLINE bool advance(Take take) {
    u32 found;
    u32 steps = arguments.steps_per_scan;
    do {
      found = step();
    } while (--steps && position != end && !found);
    const u32 word = position - 1;
    if (position == end) {
      position = 0;
      end = end_after_wrap;
      end_after_wrap = 0;
    }
    for (; found; found &= found - 1) {
      const u32 node = 32 * word + __ffs(found) - 1;
      if (node < arguments.n && take(node, 0)) return true;
    }
    return false;
  }

  INLINE u64 level(u32 node, u32) const { return largest_uniform(arguments, trial, messages, node); }
  INLINE u64 wider(u64 threshold) const { return min_of(threshold + threshold / 8 + 1, arguments.max_threshold); }

  INLINE u32 holders(u32 message, u32 word, u32 among) const {
    return bernoulli_holders(arguments, trial, message, word, among & everyone);
  }

  INLINE bool is_held(u32 message) const { return is_held_in_some_word(*this, message); }

 private:
  // Draws four planes of each input. If that settles the word, it returns the covering nodes and moves on.
  INLINE u32 step() {
    const Words limit = limit_planes[position >> DEPTH_SHIFT];
    u32 any_tied = 0;
#pragma unroll
    for (int slot = 0; slot < INPUTS; ++slot) {
      compare_planes(philox(arguments, trial, position, messages[slot]), limit, alive, tied[slot]);
      any_tied |= tied[slot];
    }
    const bool goes_deeper = (alive & any_tied) && position < (DEPTHS - 1) * DEPTH_STEP;
    const u32 found = goes_deeper ? 0 : alive;
    position = goes_deeper ? position + DEPTH_STEP : position % DEPTH_STEP + 1;
    alive = goes_deeper ? alive : everyone;
#pragma unroll
    for (int slot = 0; slot < INPUTS; ++slot) tied[slot] = goes_deeper ? tied[slot] : ALL_BITS;
    return found;
  }
};

using Rows = PlacementRows;
