// printf's buffer comes with the thread's payload.
#include "group/item.h"

global char *print_buffer(void) GENISA("getPrintfBuffer.p1i8");

#undef ITEM
#define ITEM ((struct clforge_work_item){.range.print_buffer = (ulong)print_buffer()})
#include "common/support/print.cl"
