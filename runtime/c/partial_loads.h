// Corrects the AVX loads that fill only a part of a register. qemu reads a whole register's worth
// for VMASKMOV and VPMASKMOV, and in some versions for VINSERTF128 and VINSERTI128, and so faults
// where a CPU does not. A handler of SIGSEGV performs such a load itself. This is part of runner.c.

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

// Decodes the memory operand of an instruction with a three-byte VEX prefix, and moves the
// instruction pointer past the instruction.
static word take_address(struct context *context, int immediate_size) {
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
  next += immediate_size;
  context->instruction = next;
  if (has_base)
    return address + general_register(context, base | (~code[1] >> 2 & 8));
  return has_sib ? address : address + (word)next;
}

// The register that an instruction writes, and the one that its VEX prefix names.
static int result_of(const unsigned char *code) { return (code[4] >> 3 & 7) | (~code[1] >> 4 & 8); }
static int source_of(const unsigned char *code) { return ~code[2] >> 3 & 15; }

static void load_with_mask(struct context *context) {
  const unsigned char *code = context->instruction;
  const volatile unsigned char *memory = (const unsigned char *)take_address(context, 0);
  int lane_size = code[3] == 0x2d || code[2] >> 7 ? 8 : 4, size = code[2] & 4 ? 32 : 16;
  // The result may be the mask's register. A lane's sign is in its last byte, which changes last.
  for (int byte = 0; byte < 32; byte++) {
    int sign = *vector_byte(context, source_of(code), byte | (lane_size - 1)) >> 7;
    *vector_byte(context, result_of(code), byte) = byte < size && sign ? memory[byte] : 0;
  }
}

static void insert_half(struct context *context) {
  const unsigned char *code = context->instruction;
  const volatile unsigned char *memory = (const unsigned char *)take_address(context, 1);
  int half = context->instruction[-1] & 1;
  for (int byte = 0; byte < 32; byte++)
    *vector_byte(context, result_of(code), byte) =
        byte / 16 == half ? memory[byte % 16] : *vector_byte(context, source_of(code), byte);
}

typedef void signal_handler(int, void *, struct context *);

__attribute__((naked)) static void return_from_handler(void) { __asm__("mov $15, %eax; syscall"); }

// A null handler restores the default action.
static void handle_faults(signal_handler *handler) {
  word flags = SA_SIGINFO | SA_RESTORER | SA_NODEFER;
  word action[4] = {(word)handler, flags, (word)return_from_handler, 0};
  system_call(RT_SIGACTION, SIGSEGV, (word)action, 0, sizeof(word), 0);
}

// Any other instruction runs again with no handler, and ends the process. So does the handler's own
// read, if the load really is out of bounds.
static void finish_load(int signal, void *information, struct context *context) {
  (void)signal, (void)information;
  const unsigned char *code = context->instruction;
  int has_vex_66 = code[0] == 0xc4 && (code[2] & 3) == 1;
  // The opcode map is 2 for the escape bytes 0F 38, and 3 for 0F 3A.
  switch (has_vex_66 ? (code[1] & 31) << 8 | code[3] : 0) {
  case 0x22c:
  case 0x22d:
  case 0x28c:
    load_with_mask(context);
    break;
  case 0x318:
  case 0x338:
    insert_half(context);
    break;
  default:
    handle_faults(0);
  }
}
