// Runs the kernels that are linked into this program, as a parent process requests over standard
// input and output. It needs no C library, so no cross toolchain has to be installed.
//
// All words are 64 bits. The runner sends one word when it has started. Each launch then takes
// these steps, where <- is what the runner receives and -> what it sends:
//
//   <- size                         -> the address of that much inaccessible memory
//   <- length, address, bytes ...   for each segment to open and fill, until a length of 0
//   <- function, arguments, range, groups, local memory   -> the status
//   <- length, address ...          -> the bytes of each segment, until a length of 0
#include "clforge.h"

typedef clforge_u64 word;

// Linux's system call numbers and flags.
#ifdef __x86_64__
enum { READ = 0, WRITE = 1, EXIT_GROUP = 231, PRCTL = 157, MUNMAP = 11, MMAP = 9, MPROTECT = 10 };
#else
enum {
  READ = 63,
  WRITE = 64,
  EXIT_GROUP = 94,
  PRCTL = 167,
  MUNMAP = 215,
  MMAP = 222,
  MPROTECT = 226
};
#endif
enum {
  SET_DEATH_SIGNAL = 1,
  KILL = 9,
  READ_WRITE = 3,
  PRIVATE_ANONYMOUS = 0x22,
  LAST_ERROR = 4095
};

#if defined(__aarch64__)
#define TRAP "svc 0"
#define NUMBER "x8"
#define ARGUMENT(n, on_x86) "x" #n
#elif defined(__riscv)
#define TRAP "ecall"
#define NUMBER "a7"
#define ARGUMENT(n, on_x86) "a" #n
#elif defined(__x86_64__)
// Move the result to the first argument's register, where the other architectures return it. The
// syscall instruction also clobbers rcx and r11.
#define TRAP "syscall; mov %%rax, %%rdi"
#define NUMBER "rax"
#define ARGUMENT(n, on_x86) on_x86
#define OVERWRITTEN "rcx", "r11",
// Linux enters _start with no return address on the stack, so the stack must be realigned.
void _start(void) __attribute__((force_align_arg_pointer));
#endif
#ifndef OVERWRITTEN
#define OVERWRITTEN
#endif

// Makes a Linux system call, and exits the process if the call fails.
static word system_call(word number, word a, word b, word c, word d, word e) {
  register word call __asm__(NUMBER) = number;
  register word r0 __asm__(ARGUMENT(0, "rdi")) = a;
  register word r1 __asm__(ARGUMENT(1, "rsi")) = b;
  register word r2 __asm__(ARGUMENT(2, "rdx")) = c;
  register word r3 __asm__(ARGUMENT(3, "r10")) = d;
  register word r4 __asm__(ARGUMENT(4, "r8")) = e;
  register word r5 __asm__(ARGUMENT(5, "r9")) = 0;
  __asm__ volatile(TRAP
                   : "+r"(r0), "+r"(call)
                   : "r"(r1), "r"(r2), "r"(r3), "r"(r4), "r"(r5)
                   : OVERWRITTEN "memory");
  return r0 >= (word)-LAST_ERROR ? system_call(EXIT_GROUP, 1, 0, 0, 0, 0) : r0;
}

#ifdef __x86_64__
#include "partial_loads.h"
#endif

// Reads standard input or writes standard output. Exits when the parent has closed the pipe.
static void transfer(word direction, word address, word length) {
  while (length > 0) {
    word done = system_call(direction, direction == WRITE, address, length, 0, 0);
    if (done == 0)
      system_call(EXIT_GROUP, 0, 0, 0, 0, 0);
    address += done;
    length -= done;
  }
}

static word receive(void) {
  word value = 0;
  transfer(READ, (word)&value, sizeof value);
  return value;
}

static void send(word value) { transfer(WRITE, (word)&value, sizeof value); }

static void launch(void) {
  word size = receive();
  word base = system_call(MMAP, 0, size, 0, PRIVATE_ANONYMOUS, (word)-1);
  send(base);
  for (word length = receive(); length != 0; length = receive()) {
    word address = receive();
    system_call(MPROTECT, address, length, READ_WRITE, 0, 0);
    transfer(READ, address, length);
  }

  static struct {
    clforge_launch *function;
    const void *const *arguments;
    const struct clforge_range *range;
    word groups;
    void *local_memory;
  } call;
  transfer(READ, (word)&call, sizeof call);
  send(call.function(call.arguments, call.range, 0, call.groups, call.local_memory));

  for (word length = receive(); length != 0; length = receive())
    transfer(WRITE, receive(), length);
  system_call(MUNMAP, base, size, 0, 0, 0);
}

void _start(void) {
  // A kernel that never ends must not outlive the parent.
  system_call(PRCTL, SET_DEATH_SIGNAL, KILL, 0, 0, 0);
#ifdef __x86_64__
  handle_faults(finish_load);
#endif
  send(0);
  for (;;)
    launch();
}

// The C library functions that LLVM's code generator may emit calls to.

void *memmove(void *to, const void *from, word length) {
  char *out = to;
  const char *in = from;
  for (word i = 0; i < length; i++) {
    word at = (word)out < (word)in ? i : length - 1 - i;
    out[at] = in[at];
  }
  return to;
}

void *memcpy(void *to, const void *from, word length) __attribute__((alias("memmove")));

void *memset(void *to, int value, word length) {
  for (word i = 0; i < length; i++)
    ((char *)to)[i] = (char)value;
  return to;
}
