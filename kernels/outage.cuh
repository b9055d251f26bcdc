// Adds to tally.missing the messages that no node holds. Each is counted by the first function that needs
// it, which is isolated if the message is missing.
__device__ __forceinline__ void count_missing(const PlacementRows& rows, Workspace work, u32 isolated) {
  const Job& job = rows.job;
  for (u32 item = threadIdx.x; item < isolated * INPUTS; item += blockDim.x) {
    const u32 function = work.entries[job.K - 1 - item / INPUTS].function, slot = item % INPUTS;
    if (!(job.first_uses[function] >> slot & 1)) continue;
    const u32 message = job.functions[function * INPUTS + slot];
    u32 node = 0;
    while (node < job.n && !rows.holders(message, node / 32, NONE >> (32 - least(32u, job.n - node)))) node += 32;
    if (node >= job.n) atomicAdd(&tally.missing, 1u);
  }
}
