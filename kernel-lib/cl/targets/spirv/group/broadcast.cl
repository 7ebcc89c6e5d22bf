// The sub-group broadcasts and shuffles, for every type. Values move a word at a time, so a
// consumer needs no extension for their types.
#include "base/type_traits.h"
#include "group/item.h"

INSTRUCTION uint __spirv_GroupBroadcast(int scope, uint word, uint lane);

// Before SPIR-V 1.5, a non-uniform broadcast takes only a constant lane, so it is done as a
// shuffle.
enum move { BROADCAST, SHUFFLE };

INTERNAL uint moved_word(enum move move, uint word, uint lane) {
  return move == BROADCAST ? __spirv_GroupBroadcast(SUB_GROUP, word, lane)
                           : __clg_shuffle(word, lane);
}

#define BODY "group/broadcast.inc"
#include "base/each_scalar.inc"
