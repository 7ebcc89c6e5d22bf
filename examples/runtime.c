// A small runtime for kernels that are linked with opencl.bc or spir.bc. Threads take work-groups
// from a counter. Each work-item is a fiber, which gives way to the others when it waits.
#define _GNU_SOURCE
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>

#include "clforge.h"

enum { THREADS = 4, MAX_GROUP_SIZE = 256, STACK_SIZE = 64 << 10, LANES = CLFORGE_SUB_GROUP_SIZE };
// What a fiber waits for. The first two are the scopes of __clforge_wait.
enum state { WORK_GROUP = CLFORGE_WORK_GROUP, SUB_GROUP = CLFORGE_SUB_GROUP, AT_SITE, FINISHED };

struct launch {
  void (*call_kernel)(void);
  struct clforge_range range;
  atomic_ulong next_group;
};

struct fiber {
  struct clforge_work_item item;
  enum state state;
  const void *site;
  clforge_u32 active; // The lanes that were resumed together.
  ucontext_t context;
  char stack[STACK_SIZE];
};

static _Thread_local struct {
  struct launch *launch;
  struct fiber *running;
  ucontext_t scheduler;
  _Alignas(CLFORGE_MAILBOX_SIZE) char exchange_slots[MAX_GROUP_SIZE * CLFORGE_MAILBOX_SIZE];
} thread;

static clforge_u32 suspend(enum state state, const void *site) {
  struct fiber *own = thread.running;
  own->state = state;
  own->site = site;
  swapcontext(&own->context, &thread.scheduler);
  return own->active;
}

// The hooks, which clforge.h describes.
const struct clforge_work_item *__clforge_work_item(void) { return &thread.running->item; }
clforge_u32 __clforge_wait(clforge_u32 scope) { return suspend((enum state)scope, NULL); }
clforge_u32 __clforge_wait_for_active(const void *site) { return suspend(AT_SITE, site); }
char *__clforge_mailboxes(void) { return thread.exchange_slots; }

static void run_item(void) {
  thread.launch->call_kernel();
  suspend(FINISHED, NULL);
}

// Resumes the lanes of a sub-group that wait at the lowest site, as those are still inside a
// branch. If none does, it resumes those in `state`. Returns whether there were any.
static int resume(struct fiber *lanes, clforge_u64 count, enum state state) {
  const char *site = NULL;
  for (clforge_u64 i = 0; i < count; i++)
    if (lanes[i].state == AT_SITE && (!site || (const char *)lanes[i].site < site))
      site = lanes[i].site;
  clforge_u32 active = 0;
  for (clforge_u64 i = 0; i < count; i++)
    active |= (clforge_u32)(site ? lanes[i].site == site : lanes[i].state == state) << i;
  for (clforge_u32 rest = active; rest != 0; rest &= rest - 1) {
    thread.running = &lanes[__builtin_ctz(rest)];
    thread.running->active = active;
    swapcontext(&thread.scheduler, &thread.running->context);
  }
  return active != 0;
}

// Tells to_local where local memory is. cpu.sed has put it among the thread-local variables of the
// program, which is the first object that dl_iterate_phdr lists.
static int find_local_memory(struct dl_phdr_info *program, size_t size, void *data) {
  (void)size;
  struct clforge_work_item *item = data;
  item->local_memory = (clforge_u64)program->dlpi_tls_data;
  for (int i = 0; i < program->dlpi_phnum; i++)
    if (program->dlpi_phdr[i].p_type == PT_TLS)
      item->range.local_memory_size = program->dlpi_phdr[i].p_memsz;
  return 1;
}

// Makes a fiber for each work-item of a group, and returns their number. That is 0 past the last.
static clforge_u64 start_group(struct fiber *fibers, clforge_u64 group) {
  struct clforge_work_item item = {.range = thread.launch->range};
  dl_iterate_phdr(find_local_memory, &item);
  clforge_u64 size[3];
  for (int d = 0; d < 3; d++) {
    clforge_u64 all = item.range.global_size[d], each = item.range.local_size[d];
    clforge_u64 groups = (all + each - 1) / each;
    item.group_id[d] = group % groups;
    group /= groups;
    size[d] = item.group_id[d] + 1 < groups ? each : all - item.group_id[d] * each;
  }
  clforge_u64 count = group == 0 ? size[0] * size[1] * size[2] : 0;
  for (clforge_u64 i = 0; i < count; i++) {
    struct fiber *fiber = &fibers[i];
    item.local_id[0] = i % size[0];
    item.local_id[1] = i / size[0] % size[1];
    item.local_id[2] = i / size[0] / size[1];
    item.private_end = (clforge_u64)(fiber->stack + STACK_SIZE);
    fiber->item = item;
    fiber->state = WORK_GROUP;
    getcontext(&fiber->context);
    fiber->context.uc_stack = (stack_t){.ss_sp = fiber->stack, .ss_size = STACK_SIZE};
    makecontext(&fiber->context, run_item, 0);
  }
  return count;
}

static void *run_groups(void *launch) {
  struct fiber *fibers = calloc(MAX_GROUP_SIZE, sizeof *fibers);
  if (!fibers)
    abort();
  thread.launch = launch;
  for (clforge_u64 count; (count = start_group(fibers, thread.launch->next_group++)) != 0;)
    // Each round takes every sub-group from one barrier of the work-group to the next.
    for (int has_run = 1; has_run;) {
      has_run = 0;
      for (clforge_u64 first = 0; first < count; first += LANES) {
        clforge_u64 lanes = count - first < LANES ? count - first : LANES;
        has_run |= resume(fibers + first, lanes, WORK_GROUP);
        while (resume(fibers + first, lanes, SUB_GROUP))
          continue;
      }
    }
  free(fibers);
  return NULL;
}

// Runs a kernel over a range whose work-groups have at most MAX_GROUP_SIZE work-items.
static void run(struct launch *launch) {
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS; i++)
    if (pthread_create(&threads[i], NULL, run_groups, launch) != 0)
      abort();
  for (int i = 0; i < THREADS; i++)
    pthread_join(threads[i], NULL);
}

// The rest is a program that runs groups.cl.
enum { ITEMS = 1000, GROUP_SIZE = 40 };
static int in[ITEMS], of_group[ITEMS], of_branch[ITEMS];

void sums(const int *in, int *of_group, int *of_branch);
static void call_sums(void) { sums(in, of_group, of_branch); }

int main(void) {
  for (int i = 0; i < ITEMS; i++)
    in[i] = i;
  run(&(struct launch){call_sums, {1, {0}, {ITEMS, 1, 1}, {GROUP_SIZE, 1, 1}, 0, 0}, 0});
  for (int i = 0; i < ITEMS; i++)
    printf("item %d: group %d, branch %d\n", i, of_group[i], of_branch[i]);
}
