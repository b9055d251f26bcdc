// A row source says which nodes cover a function: that is the function's row. Greedy, the search and the
// statistics are templates over it. Each build has one, named `Rows`. A law that is not
// Bernoulli's gets its row source from by_word.cuh or by_list.cuh.
//
// Every thread has a `Rows` of its own, which holds the state of one scan. A source provides:
//
//   void set_threshold(u64)       The whole block calls it, with no scan under way. It ends in a barrier.
//   void open(function, lost)     Starts greedy's scan. `lost` is NONE, or a node that the function has lost to a
//                                 lower one. The scan may then resume anywhere up to that node.
//   u32 length()                  Into how many pieces a row can be cut, to share it between threads.
//   void open_part(function, first, pieces)    Starts a scan of some pieces, in any order of nodes.
//   bool advance(take)            Does a short step of the scan. It calls `take(node, edge)` on what it finds,
//                                 repeats allowed, and returns true as soon as `take` does. That ends the scan.
//   bool is_exhausted()           Whether the scan has reached its end.
//
// For a critical p:
//   u64 level(node, edge)         Called inside `take`. The edge is present at every threshold above this.
//   u64 wider(threshold)          A higher threshold at which to look for more edges, at most `max_threshold`.
//
// For the statistics that need a placement:
//   bool is_held(message)             Whether any node holds the message (outage.cuh).
//   u32 holders(message, word, among) Which of the nodes `among`, from node 32 * word on, hold it (fixed.cuh).
//
// A source may also overload `offer_functions` of greedy.cuh with a faster way to the same matching.

#include "../workspace.cuh"

struct RowSource {
  const KernelArguments& arguments;
  u64 trial;
  u32 trial_in_block;

  // A small trial would leave most threads idle, so a block may run several as one graph. With T trials to a block,
  // function k and node i of its trial t are the block's function kT + t and node iT + t. A source sees only k and i.
  // This turns the source to the trial of one of the block's functions, and returns k.
  INLINE u32 turn_to(u32 block_function) {
    if (TRIALS_PER_BLOCK > 1) {
      trial = trial - trial_in_block + block_function % TRIALS_PER_BLOCK;
      trial_in_block = block_function % TRIALS_PER_BLOCK;
    }
    return block_function / TRIALS_PER_BLOCK;
  }
  INLINE u32 block_node(u32 node) const { return TRIALS_PER_BLOCK > 1 ? node * TRIALS_PER_BLOCK + trial_in_block : node; }

  // The whole block calls this before each trial. A source that fills `work.scratch` here ends with a barrier,
  // and can neither share a trial between blocks nor a block between trials.
  INLINE void prepare(Workspace work) {}
};

// `count` words of 32 nodes, from word `first` up and round.
struct WordSpan {
  u32 first;
  u32 count;
};

// What is left of greedy's scan of a placement. Each function starts at a word of its own, to spread the load.
INLINE WordSpan greedy_span(u32 function, u32 lost, u32 words) {
  const u32 start = __umulhi(function * 0x9E3779B9u, words);
  const u32 word = lost == NONE ? start : lost / 32;
  return {word, start - word + (word < start ? 0 : words)};
}

// `is_held`, for a source that has `holders`.
template <class Rows> INLINE bool is_held_in_some_word(const Rows& rows, u32 message) {
  for (u32 node = 0; node < rows.arguments.n; node += 32)
    if (rows.holders(message, node / 32, low_bits(rows.arguments.n - node))) return true;
  return false;
}
