// Uniform choices without replacement: the first distinct darts of a subject's stream.

#include "../philox.cuh"
#include "../sorted_lists.cuh"

// Calls `is_enough(dart)` on the subject's darts, each uniform below `range`, until that returns true.
template <class IsEnough> INLINE void throw_darts(const KernelArguments& arguments, u64 trial, u32 subject, u32 range,
                                                  IsEnough is_enough) {
  for (u32 position = 0;; ++position) {
    Words words = philox(arguments, trial, position, subject);
#pragma unroll 1
    for (int index = 0; index < 4; ++index) {
      const u64 product = (u64)words.x * range;
      // Throwing away 2^32 mod range of the words leaves all darts equally likely. The first test saves a division.
      const bool lands = (u32)product >= range || (u32)product >= (0u - range) % range;
      if (lands && is_enough((u32)(product >> 32))) return;
      words = {words.y, words.z, words.w, 0};
    }
  }
}

// What to choose: `count` of the numbers below `range`, by the darts of `subject`.
struct Choice {
  u32 subject;
  u32 range;
  u32 count;
};

// Makes the choice through `add(number)`, which puts a number into a set and says whether it was new.
template <class Add> INLINE void choose(const KernelArguments& arguments, u64 trial, Choice choice, Add add) {
  if (choice.count == choice.range) {
    for (u32 number = 0; number < choice.range; ++number) add(number);
  } else if (choice.count) {
    u32 chosen = 0;
    throw_darts(arguments, trial, choice.subject, choice.range, [&](u32 dart) {
      chosen += add(dart);
      return chosen == choice.count;
    });
  }
}

// Makes the choice into a bitmap of `words` words that no other thread touches.
INLINE void choose_into_bitmap(const KernelArguments& arguments, u64 trial, Choice choice, u32* bitmap, u32 words) {
  for (u32 word = 0; word < words; ++word) bitmap[word] = 0;
  choose(arguments, trial, choice, [&](u32 number) {
    const u32 bit = 1u << (number % 32);
    const u32 before = bitmap[number / 32];
    bitmap[number / 32] = before | bit;
    return !(before & bit);
  });
}

// Makes the choice into a list, in increasing order.
INLINE void choose_into_list(const KernelArguments& arguments, u64 trial, Choice choice, u32* list) {
  u32 sorted = 0;
  u32 size = 0;
  if (choice.count == choice.range) {
    for (u32 number = 0; number < choice.range; ++number) list[number] = number;
  } else if (choice.count) {
    // Repeats among the newest darts are found only when the list is full. More darts then replace them.
    throw_darts(arguments, trial, choice.subject, choice.range, [&](u32 dart) {
      if (!SortedList{list, sorted}.contains(dart)) list[size++] = dart;
      if (size < choice.count) return false;
      sort(list, size);
      size = drop_repeats(list, size);
      sorted = size;
      return size == choice.count;
    });
  }
}
