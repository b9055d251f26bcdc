// Each node holds exactly M messages, its first M distinct darts, where M is the threshold. A thread draws a node.
// The nodes that fail are never drawn. The host defines AS_LISTS, which picks the form in which a placement is kept.

#include "../rows/by_list.cuh"
#include "../rows/by_word.cuh"
#include "darts.cuh"

#if AS_LISTS

// Lists the messages of each node, and then turns that into the nodes of each message.
struct MemoryLists : RowSource {
  u32* sizes;   // by message
  u32* starts;  // by message
  u32* nodes;

  INLINE void prepare(Workspace work) {
    const u32 memory = arguments.threshold;
    const u32 copies = arguments.n * memory;
    sizes = (u32*)work.scratch;
    starts = sizes + arguments.m;
    nodes = starts + arguments.m;
    u32* const messages = nodes + copies;
    u32* const allotted = messages + copies;

    if (threadIdx.x == 0) *allotted = 0;
    for (u32 message = threadIdx.x; message < arguments.m; message += blockDim.x) sizes[message] = 0;
    for (u32 node = threadIdx.x; node < arguments.n; node += blockDim.x)
      choose_into_list(arguments, trial, {node, arguments.m, memory}, messages + node * memory);
    __syncthreads();
    for (u32 copy = threadIdx.x; copy < copies; copy += blockDim.x) atomicAdd(sizes + messages[copy], 1u);
    __syncthreads();
    // Each list is filled from its end, which brings `starts` to its start.
    for (u32 message = threadIdx.x; message < arguments.m; message += blockDim.x)
      starts[message] = atomicAdd(allotted, sizes[message]) + sizes[message];
    __syncthreads();
    for (u32 copy = threadIdx.x; copy < copies; copy += blockDim.x)
      nodes[atomicSub(starts + messages[copy], 1u) - 1] = copy / memory;
    __syncthreads();
    for (u32 message = threadIdx.x; message < arguments.m; message += blockDim.x)
      sort(nodes + starts[message], sizes[message]);
    __syncthreads();
  }
  INLINE SortedList nodes_of(u32 message) const { return {nodes + starts[message], sizes[message]}; }
  INLINE bool has_failed(u32) const { return false; }
};

using Rows = RowsByList<MemoryLists>;

#else

struct MemoryBitmaps : StoredBitmaps {
  INLINE void prepare(Workspace work) {
    bitmaps = (u32*)work.scratch;
    for (u64 word = threadIdx.x; word < (u64)arguments.m * arguments.words; word += blockDim.x) bitmaps[word] = 0;
    __syncthreads();
    for (u32 node = threadIdx.x; node < arguments.n; node += blockDim.x) {
      const u32 bit = 1u << (node % 32);
      choose(arguments, trial, {node, arguments.m, threshold},
             [&](u32 message) { return !(atomicOr(bitmap_of(message) + node / 32, bit) & bit); });
    }
    __syncthreads();
  }
};

using Rows = RowsByWord<MemoryBitmaps>;

#endif
