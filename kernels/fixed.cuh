// Fixed assignment: function k owns nodes kC to kC + C - 1, and runs on the first that lacks the least.

// A bit for each input that the function's chosen node lacks.
__device__ __forceinline__ u32 lacked_slots(const PlacementRows& rows, u32 function) {
  const u32* messages = rows.job.functions + function * INPUTS;
  const u32 end = (function + 1) * rows.job.fixed_nodes;
  u32 lacked = NONE;
  for (u32 node = function * rows.job.fixed_nodes; node < end && lacked; node = (node | 31) + 1) {
    const u32 own = NONE >> (32 - least(32u, end - node)) << node % 32;
    u32 lacking[INPUTS];
#pragma unroll
    for (int slot = 0; slot < INPUTS; ++slot) {
      const bool is_padding = slot && messages[slot] == messages[slot - 1];
      lacking[slot] = is_padding ? 0 : ~rows.holders(messages[slot], node / 32, own);
    }
    for (u32 nodes = own; nodes && lacked; nodes &= nodes - 1) {
      u32 slots = 0;
#pragma unroll
      for (int slot = 0; slot < INPUTS; ++slot) slots |= (lacking[slot] >> (__ffs(nodes) - 1) & 1) << slot;
      if (__popc(slots) < __popc(lacked)) lacked = slots;
    }
  }
  return lacked;
}

// Adds to the tally's fixed counts. The entries, which have 128 bits for a function's 8 messages at most,
// become a bitmap of the messages sent.
__device__ __forceinline__ void fixed_costs(const PlacementRows& rows, Workspace work) {
  const Job& job = rows.job;
  u32* sent = (u32*)work.entries;
  __syncthreads();
  for (u32 word = threadIdx.x; 32 * word < job.m; word += blockDim.x) sent[word] = 0;
  __syncthreads();
  u32 uncovered = 0, values = 0, messages = 0;
  for (u32 function = threadIdx.x; function < job.K; function += blockDim.x) {
    u32 lacked = lacked_slots(rows, function);
    uncovered += lacked != 0, values += __popc(lacked);
    for (; lacked; lacked &= lacked - 1) {
      const u32 message = job.functions[function * INPUTS + __ffs(lacked) - 1], bit = 1u << message % 32;
      messages += !(atomicOr(sent + message / 32, bit) & bit);
    }
  }
  atomicAdd(&tally.fixed_uncovered, uncovered);
  atomicAdd(&tally.fixed_values, values);
  atomicAdd(&tally.fixed_messages, messages);
}
