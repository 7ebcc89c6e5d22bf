// Includes BODY once for each integer and floating-point type, with SCALAR naming it.

#define SCALAR char
#include BODY
#undef SCALAR

#define SCALAR uchar
#include BODY
#undef SCALAR

#define SCALAR short
#include BODY
#undef SCALAR

#define SCALAR ushort
#include BODY
#undef SCALAR

#define SCALAR int
#include BODY
#undef SCALAR

#define SCALAR uint
#include BODY
#undef SCALAR

#define SCALAR long
#include BODY
#undef SCALAR

#define SCALAR ulong
#include BODY
#undef SCALAR

#define SCALAR half
#include BODY
#undef SCALAR

#define SCALAR float
#include BODY
#undef SCALAR

#define SCALAR double
#include BODY
#undef SCALAR

#undef BODY
