// Philox4x32-10 of the counter (low half of trial, position, high half of trial, subject).
// In this order the first three rounds never multiply position and subject together, so the compiler
// shares them between a function's messages and lifts them out of a scan.
__device__ __forceinline__ Words philox(const Job& job, u64 trial, u32 position, u32 subject) {
  Words c = {(u32)trial, position, (u32)(trial >> 32), subject};
#pragma unroll
  for (int round = 0; round < 10; ++round) {
    u64 a = (u64)0xD2511F53u * c.x, b = (u64)0xCD9E8D57u * c.z;
    c = {(u32)(b >> 32) ^ c.y ^ job.round_keys[2 * round], (u32)b,
         (u32)(a >> 32) ^ c.w ^ job.round_keys[2 * round + 1], (u32)a};
  }
  return c;
}
