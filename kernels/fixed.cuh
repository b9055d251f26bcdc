// Fixed assignment: with C fixed nodes, function k owns nodes kC to kC + C - 1, and runs on the first of them
// that lacks the fewest inputs.

#include "workspace.cuh"

// A bit for each input that the function's chosen node lacks.
template <class Rows> INLINE u32 lacked_slots(Rows& rows, u32 function) {
  const u32* const messages = rows.arguments.functions + function * INPUTS;
  const u32 first = function * rows.arguments.fixed_nodes;
  const u32 end = first + rows.arguments.fixed_nodes;
  u32 lacked = ALL_BITS;
  for (u32 node = first; node < end && lacked; node = (node | 31) + 1) {
    const u32 own = low_bits(end - node) << (node % 32);
    u32 lacking[INPUTS];
#pragma unroll
    for (int slot = 0; slot < INPUTS; ++slot) {
      const bool is_padding = slot && messages[slot] == messages[slot - 1];
      lacking[slot] = is_padding ? 0 : ~rows.holders(messages[slot], node / 32, own);
    }
    for (u32 nodes = own; nodes && lacked; nodes &= nodes - 1) {
      const u32 bit = __ffs(nodes) - 1;
      u32 slots = 0;
#pragma unroll
      for (int slot = 0; slot < INPUTS; ++slot) slots |= ((lacking[slot] >> bit) & 1) << slot;
      if (__popc(slots) < __popc(lacked)) lacked = slots;
    }
  }
  return lacked;
}

// Adds to the counters of fixed assignment. The search is over, so its entries become a bitmap of the messages
// sent. They have room: 128 bits for each function, which has at most 8 messages.
template <class Rows> INLINE void count_fixed_costs(Rows& rows, Workspace work) {
  const KernelArguments& arguments = rows.arguments;
  u32* const sent = (u32*)work.entries;
  __syncthreads();
  for (u32 word = threadIdx.x; 32 * word < arguments.m; word += blockDim.x) sent[word] = 0;
  __syncthreads();
  u32 uncovered = 0;
  u32 values = 0;
  u32 messages = 0;
  for (u32 function = threadIdx.x; function < arguments.K; function += blockDim.x) {
    u32 lacked = lacked_slots(rows, function);
    uncovered += lacked != 0;
    values += __popc(lacked);
    for (; lacked; lacked &= lacked - 1) {
      const u32 message = arguments.functions[function * INPUTS + __ffs(lacked) - 1];
      const u32 bit = 1u << (message % 32);
      messages += !(atomicOr(sent + message / 32, bit) & bit);
    }
  }
  atomicAdd(&counters.fixed_uncovered, uncovered);
  atomicAdd(&counters.fixed_intermediate, values);
  atomicAdd(&counters.fixed_raw, messages);
}
