// Includes BODY once for each integer type, with INTEGER naming it.

#define INTEGER char
#include BODY
#undef INTEGER

#define INTEGER uchar
#include BODY
#undef INTEGER

#define INTEGER short
#include BODY
#undef INTEGER

#define INTEGER ushort
#include BODY
#undef INTEGER

#define INTEGER int
#include BODY
#undef INTEGER

#define INTEGER uint
#include BODY
#undef INTEGER

#define INTEGER long
#include BODY
#undef INTEGER

#define INTEGER ulong
#include BODY
#undef INTEGER

#undef BODY
