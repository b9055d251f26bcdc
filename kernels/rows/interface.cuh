// A row source says which nodes cover a function: that is the function's row. Greedy, the search and the
// statistics are templates over it. Each header in this folder defines one, and names it `Rows`.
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
// For critical trials:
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

  // The whole block calls this before each trial. A source that fills `work.scratch` here ends with a barrier,
  // and cannot use multi-block greedy.
  INLINE void prepare(Workspace work) {}
};
