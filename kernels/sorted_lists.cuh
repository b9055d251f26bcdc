// Lists of numbers in increasing order, each handled by one thread.

#include "basics.cuh"

struct SortedList {
  const u32* numbers;
  u32 size;

  INLINE u32 count_below(u32 number) const {
    u32 low = 0;
    u32 high = size;
    while (low < high) {
      const u32 middle = (low + high) / 2;
      if (numbers[middle] < number) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  INLINE bool contains(u32 number) const {
    const u32 index = count_below(number);
    return index < size && numbers[index] == number;
  }
};

// Shell's sort, which needs no stack and is an insertion sort on the usual list of a few replicas.
INLINE void sort(u32* list, u32 size) {
  u32 gap = 1;
  while (gap < size / 9) gap = 3 * gap + 1;
  for (; gap; gap /= 3) {
    for (u32 index = gap; index < size; ++index) {
      const u32 number = list[index];
      u32 place = index;
      for (; place >= gap && list[place - gap] > number; place -= gap) list[place] = list[place - gap];
      list[place] = number;
    }
  }
}

// Returns the new size of a sorted list that is not empty.
INLINE u32 drop_repeats(u32* list, u32 size) {
  u32 kept = 1;
  for (u32 index = 1; index < size; ++index)
    if (list[index] != list[kept - 1]) list[kept++] = list[index];
  return kept;
}
