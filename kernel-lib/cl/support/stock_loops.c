// The runtime for kernels that stock tools have compiled, under `clforge check --inlining stock`.
// It defines the hooks of clforge.h. If the kernel waits, each work-item has a stack of its own.
#include "support/cursor.h"

// Calls a kernel with the arguments of a clforge_launch.
typedef void kernel_call(const void *const *arguments, void *local_memory);

enum { STACK_SIZE = 32 << 10 };
// Two more states of a work-item, beside the scopes of the barriers that it may wait at.
enum { AT_SITE = 2, FINISHED };

struct context {
  void *stack, *code, *frame;
};

struct fiber {
  struct clforge_work_item item;
  struct context context;
  clforge_u32 state, active;
  const void *site;
};

// There may be no thread-local storage, and `local` variables are global ones. So one launch runs
// at a time.
static struct {
  _Bool is_locked;
  kernel_call *call;
  const void *const *arguments;
  char *exchange_slots;
  struct context scheduler;
  struct fiber *running;
} launch;

// Saves the place of the caller, and continues at another. The registers that a call preserves are
// clobbers, so the compiler saves them on the stack.
static __attribute__((noinline)) void switch_to(struct context *from, const struct context *to) {
#if defined(__x86_64__)
  __asm__ volatile("lea 1f(%%rip), %%rax; mov %%rsp, (%0); mov %%rax, 8(%0); mov %%rbp, 16(%0);"
                   "mov 16(%1), %%rbp; mov (%1), %%rsp; jmp *8(%1); 1:"
                   : "+D"(from), "+S"(to)
                   :
                   : "rax", "rbx", "r12", "r13", "r14", "r15", "memory");
#elif defined(__aarch64__)
  __asm__ volatile("adr x9, 1f; mov x10, sp; stp x10, x9, [%0]; str x29, [%0, 16];"
                   "ldr x29, [%1, 16]; ldp x10, x9, [%1]; mov sp, x10; br x9; 1:"
                   :
                   : "r"(from), "r"(to)
                   : "x9", "x10", "x19", "x20", "x21", "x22", "x23", "x24", "x25", "x26", "x27",
                     "x28", "x30", "d8", "d9", "d10", "d11", "d12", "d13", "d14", "d15", "memory");
#elif defined(__riscv)
  __asm__ volatile("lla t0, 1f; sd sp, (%0); sd t0, 8(%0); sd s0, 16(%0);"
                   "ld s0, 16(%1); ld t0, 8(%1); ld sp, (%1); jr t0; 1:"
                   :
                   : "r"(from), "r"(to)
                   : "t0", "ra", "s1", "s2", "s3", "s4", "s5", "s6", "s7", "s8", "s9", "s10", "s11",
                     "fs0", "fs1", "fs2", "fs3", "fs4", "fs5", "fs6", "fs7", "fs8", "fs9", "fs10",
                     "fs11", "memory");
#endif
}

static clforge_u32 suspend(clforge_u32 state, const void *site) {
  struct fiber *own = launch.running;
  own->state = state;
  own->site = site;
  switch_to(&own->context, &launch.scheduler);
  return own->active;
}

const struct clforge_work_item *__clforge_work_item(void) { return &launch.running->item; }
clforge_u32 __clforge_wait(clforge_u32 scope) { return suspend(scope, 0); }
clforge_u32 __clforge_wait_for_active(const void *site) { return suspend(AT_SITE, site); }
char *__clforge_mailboxes(void) { return launch.exchange_slots; }

static void run_item(void) {
  launch.call(launch.arguments, (void *)launch.running->item.local_memory);
}

// A fiber starts by a jump, which leaves no return address on x86's stack.
#ifdef __x86_64__
__attribute__((force_align_arg_pointer))
#endif
static void start_fiber(void) {
  run_item();
  suspend(FINISHED, 0);
}

// Resumes the fibers that wait in the same way as `first`, which is one of them.
static void resume_like(struct fiber *fibers, clforge_u64 count, const struct fiber *first) {
  const clforge_u32 state = first->state;
  const void *site = first->site;
  clforge_u32 active = 0;
  for (clforge_u64 i = 0; i < count; i++)
    active |= (clforge_u32)(fibers[i].state == state && fibers[i].site == site) << i;
  for (clforge_u32 rest = active; rest != 0; rest &= rest - 1) {
    launch.running = &fibers[__builtin_ctz(rest)];
    launch.running->active = active;
    switch_to(&launch.scheduler, &launch.running->context);
  }
}

// The lane of a sub-group that is to run next: the one at the lowest site, or else one that waits
// in this state. Returns null if there is none.
static const struct fiber *next_of(const struct fiber *fibers, clforge_u64 count,
                                   clforge_u32 state) {
  const struct fiber *next = 0;
  for (const struct fiber *each = fibers; each < fibers + count; each++)
    if (each->state == AT_SITE ? !next || !next->site || each->site < next->site
                               : each->state == state && !next)
      next = each;
  return next;
}

// Each round takes the work-group from one of its barriers to the next. A new fiber is as one that
// waits at such a barrier.
static void run_fibers(struct fiber *fibers, clforge_u64 count) {
  for (int has_run = 1; has_run;) {
    has_run = 0;
    for (clforge_u64 first = 0; first < count; first += CLFORGE_SUB_GROUP_SIZE) {
      const clforge_u64 lanes = min(count - first, CLFORGE_SUB_GROUP_SIZE);
      const struct fiber *next = next_of(fibers + first, lanes, CLFORGE_WORK_GROUP);
      for (; next; next = next_of(fibers + first, lanes, CLFORGE_SUB_GROUP), has_run = 1)
        resume_like(fibers + first, lanes, next);
    }
  }
}

// Runs a range of work-groups. It is a clforge_launch, with two more arguments for the kernel.
__attribute__((noinline)) int __clforge_run_stock_groups(const void *const *arguments,
                                                         const struct clforge_range *range,
                                                         clforge_u64 first_group,
                                                         clforge_u64 end_group, void *local_memory,
                                                         kernel_call *call, clforge_u64 waits) {
  const clforge_u64 *size = range->local_size;
  const clforge_u64 most =
      waits ? round_up(size[0] * size[1] * size[2], CLFORGE_SUB_GROUP_SIZE) : 1;
  struct fiber *fibers = __builtin_alloca(most * sizeof(struct fiber));
  char *stacks = __builtin_alloca(most * STACK_SIZE);
  char *exchange_slots = __builtin_alloca_with_align(most * CLFORGE_MAILBOX_SIZE, 8UL * ALIGNMENT);
  while (__atomic_test_and_set(&launch.is_locked, __ATOMIC_ACQUIRE))
    continue;
  launch.call = call;
  launch.arguments = arguments;
  launch.exchange_slots = exchange_slots;

  struct cursor at = cursor_at(range, first_group);
  at.item.local_memory = (clforge_u64)local_memory;
  for (clforge_u64 index = first_group; index < end_group; index++, advance(&at)) {
    clforge_u64 *id = at.item.local_id;
    clforge_u64 count = 0;
    for (id[2] = 0; id[2] < size_of(&at, 2); id[2]++)
      for (id[1] = 0; id[1] < size_of(&at, 1); id[1]++)
        for (id[0] = 0; id[0] < size_of(&at, 0); id[0]++) {
          char *top = stacks + (count + 1) * STACK_SIZE;
          launch.running = &fibers[count];
          *launch.running =
              (struct fiber){at.item, {top, (void *)start_fiber, 0}, CLFORGE_WORK_GROUP, 0, 0};
          if (waits)
            fibers[count++].item.private_end = (clforge_u64)top;
          else
            run_item();
        }
    run_fibers(fibers, count);
  }
  launch.exchange_slots = 0;
  launch.running = 0;
  __atomic_clear(&launch.is_locked, __ATOMIC_RELEASE);
  return CLFORGE_DONE;
}
