// Corrects qemu's VMASKMOV and VPMASKMOV loads. qemu reads every lane, and so faults on memory that
// the mask leaves out, which a CPU never does. A handler of SIGSEGV performs such a load itself.
// This file is a part of runner.c.

enum { RT_SIGACTION = 13, SIGSEGV = 11 };
enum { SA_SIGINFO = 4, SA_RESTORER = 0x04000000, SA_NODEFER = 0x40000000 };

// The start of Linux's ucontext_t, whose vector registers are in an XSAVE area.
struct context {
  word before[5];
  word registers[16];
  const unsigned char *instruction;
  word after[6];
  unsigned char *xsave;
};

// The value of the general register that an instruction encodes as `number`.
static word general_register(const struct context *context, int number) {
  static const unsigned char index[16] = {13, 14, 12, 11, 15, 10, 9, 8, 0, 1, 2, 3, 4, 5, 6, 7};
  return context->registers[index[number]];
}

// One byte of a YMM register. XSAVE stores the low and the high halves of the registers apart.
static unsigned char *vector_byte(const struct context *context, int number, int byte) {
  return &context->xsave[(byte < 16 ? 160 : 576) + (16 * number) + (byte % 16)];
}

// Decodes the memory operand of an instruction with a three-byte VEX prefix and no immediate, and
// moves the instruction pointer past the instruction.
static word take_address(struct context *context) {
  const unsigned char *code = context->instruction, *next = code + 5;
  int mode = code[4] >> 6, base = code[4] & 7, has_sib = base == 4;
  word address = 0;
  if (has_sib) {
    int sib = *next++, index = (sib >> 3 & 7) | (~code[1] >> 3 & 8);
    address = index == 4 ? 0 : general_register(context, index) << (sib >> 6);
    base = sib & 7;
  }
  int has_base = mode != 0 || base != 5;
  if (mode == 1) {
    address += (word)(signed char)*next++;
  } else if (mode == 2 || !has_base) {
    typedef int __attribute__((aligned(1))) displacement;
    address += (word)(*(const displacement *)next);
    next += 4;
  }
  context->instruction = next;
  if (has_base)
    return address + general_register(context, base | (~code[1] >> 2 & 8));
  return has_sib ? address : address + (word)next;
}

typedef void signal_handler(int, void *, struct context *);

__attribute__((naked)) static void return_from_handler(void) { __asm__("mov $15, %eax; syscall"); }

// A null handler restores the default action.
static void handle_faults(signal_handler *handler) {
  word flags = SA_SIGINFO | SA_RESTORER | SA_NODEFER;
  word action[4] = {(word)handler, flags, (word)return_from_handler, 0};
  system_call(RT_SIGACTION, SIGSEGV, (word)action, 0, sizeof(word), 0);
}

// Any other instruction runs again with no handler, and ends the process. So does this function's
// own read of a lane that the mask selects, if that faults.
static void finish_masked_load(int signal, void *information, struct context *context) {
  (void)signal, (void)information;
  const unsigned char *code = context->instruction;
  int is_in_map_0f38 = code[0] == 0xc4 && (code[1] & 31) == 2 && (code[2] & 3) == 1;
  if (!is_in_map_0f38 || (code[3] != 0x2c && code[3] != 0x2d && code[3] != 0x8c)) {
    handle_faults(0);
    return;
  }
  int lane_size = code[3] == 0x2d || code[2] >> 7 ? 8 : 4, size = code[2] & 4 ? 32 : 16;
  int mask = ~code[2] >> 3 & 15, result = (code[4] >> 3 & 7) | (~code[1] >> 4 & 8);
  const volatile unsigned char *memory = (const unsigned char *)take_address(context);
  // The result may be the mask's register. A lane's sign is in its last byte, which changes last.
  for (int byte = 0; byte < 32; byte++) {
    int is_selected = byte < size && *vector_byte(context, mask, byte | (lane_size - 1)) >> 7;
    *vector_byte(context, result, byte) = is_selected ? memory[byte] : 0;
  }
}
