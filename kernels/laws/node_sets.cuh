// Each message is on one of a list of node sets, which its first dart picks. Nodes are not alike here,
// so each trial also draws which of them fail, into a bitmap in the scratch.

#include "../rows/by_list.cuh"
#include "darts.cuh"

struct NodeSets : RowSource {
  u32* failed;

  INLINE void prepare(Workspace work) {
    failed = (u32*)work.scratch;
    const Choice failures = {arguments.failures_subject, arguments.n, arguments.failures};
    if (threadIdx.x == 0 && failures.count) choose_into_bitmap(arguments, trial, failures, failed, arguments.words);
    __syncthreads();
  }

  INLINE SortedList nodes_of(u32 message) const {
    u32 set;
    throw_darts(arguments, trial, message, arguments.sets, [&](u32 dart) {
      set = dart;
      return true;
    });
    const auto start = arguments.set_starts[set];
    return {arguments.set_nodes + start, (u32)(arguments.set_starts[set + 1] - start)};
  }

  INLINE bool has_failed(u32 node) const { return arguments.failures && ((failed[node / 32] >> (node % 32)) & 1); }
};

using Rows = RowsByList<NodeSets>;
