// Philox4x32-10 of the counter (low half of trial, position, high half of trial, subject).
// In this order the first three rounds never multiply position and subject together, so the compiler
// shares them between a function's messages and lifts them out of a scan.

#include "arguments.cuh"

INLINE Words philox(const KernelArguments& arguments, u64 trial, u32 position, u32 subject) {
  Words counter = {(u32)trial, position, (u32)(trial >> 32), subject};
#pragma unroll
  for (int round = 0; round < 10; ++round) {
    const u64 first = (u64)0xD2511F53u * counter.x;
    const u64 second = (u64)0xCD9E8D57u * counter.z;
    counter = {(u32)(second >> 32) ^ counter.y ^ arguments.round_keys[2 * round], (u32)second,
               (u32)(first >> 32) ^ counter.w ^ arguments.round_keys[2 * round + 1], (u32)first};
  }
  return counter;
}
