// Runs the kernels that are linked to it, for a parent on its standard input and output. It needs
// no C library, so no cross toolchain has to be installed.
//
// All words are 64 bits. The runner sends one word when it has started, and then for each launch:
//
//   <- size                         -> the address of that much inaccessible memory
//   <- length, address, bytes ...   for each segment to open and fill, until a length of 0
//   <- function, arguments, range, groups, local memory   -> the status
//   <- length, address ...          -> the bytes of each segment, until a length of 0
#include "clforge.h"

typedef clforge_u64 word;

// Linux's generic system call numbers and flags.
enum {
  READ = 63,
  WRITE = 64,
  EXIT_GROUP = 94,
  PRCTL = 167,
  MUNMAP = 215,
  MMAP = 222,
  MPROTECT = 226
};
enum {
  SET_DEATH_SIGNAL = 1,
  KILL = 9,
  READ_WRITE = 3,
  PRIVATE_ANONYMOUS = 0x22,
  LAST_ERROR = 4095
};

// Ends the process on an error.
static word system_call(word number, word a, word b, word c, word d, word e) {
  register word x8 __asm__("x8") = number;
  register word x0 __asm__("x0") = a;
  register word x1 __asm__("x1") = b;
  register word x2 __asm__("x2") = c;
  register word x3 __asm__("x3") = d;
  register word x4 __asm__("x4") = e;
  register word x5 __asm__("x5") = 0;
  __asm__ volatile("svc 0"
                   : "+r"(x0)
                   : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
                   : "memory");
  return x0 >= (word)-LAST_ERROR ? system_call(EXIT_GROUP, 1, 0, 0, 0, 0) : x0;
}

// Reads standard input or writes standard output. Ends the process when the parent has gone.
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
  send(0);
  for (;;)
    launch();
}

// What LLVM's code generator may call.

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
