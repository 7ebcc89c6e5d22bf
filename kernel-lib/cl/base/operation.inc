// The operations on one SCALAR type: `apply` performs one, and `set_identity` stores its identity
// element. Part of operation.h.
#if IS_INTEGER(SCALAR) || BITS_OF(SCALAR) > 16
OVERLOADED bool is_equal(SCALAR a, SCALAR b) { return a == b; }
#endif

#if IS_INTEGER(SCALAR)

OVERLOADED SCALAR apply(enum operation operation, SCALAR a, SCALAR b) {
  switch (operation) {
  case ADD:
    return (SCALAR)((ulong)a + (ulong)b);
  case SUBTRACT:
    return (SCALAR)((ulong)a - (ulong)b);
  case MULTIPLY:
    return (SCALAR)((ulong)a * (ulong)b);
  case MIN:
    return __builtin_elementwise_min(a, b);
  case MAX:
    return __builtin_elementwise_max(a, b);
  case AND:
    return (SCALAR)(a & b);
  case OR:
    return (SCALAR)(a | b);
  case XOR:
    return (SCALAR)(a ^ b);
  }
}

OVERLOADED void set_identity(enum operation operation, private SCALAR *x) {
  *x = (SCALAR)(operation == MIN   ? MAX_OF(SCALAR)
                : operation == MAX ? MIN_OF(SCALAR)
                : operation == AND ? (SCALAR)-1
                                   : (SCALAR)(operation == MULTIPLY));
}

#elif BITS_OF(SCALAR) > 16

// MIN and MAX ignore an operand that is NaN, and order -0 before +0.
OVERLOADED SCALAR apply(enum operation operation, SCALAR a, SCALAR b) {
  bool b_is_less = b < a || (b == a && AS(SIGNED_OF(SCALAR), b) < 0);
  switch (operation) {
  case ADD:
    return a + b;
  case SUBTRACT:
    return a - b;
  case MULTIPLY:
    return a * b;
  default:
    return a != a || (b == b && b_is_less == (operation == MIN)) ? b : a;
  }
}

OVERLOADED void set_identity(enum operation operation, private SCALAR *x) {
  *x = operation == MIN ? INFINITY : operation == MAX ? -INFINITY : (float)(operation == MULTIPLY);
}

#endif
