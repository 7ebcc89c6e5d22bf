// Includes BODY once for each address space, with SPACE naming it and WRITABLE true or false.

#define WRITABLE 1

#define SPACE private
#include BODY
#undef SPACE

#define SPACE global
#include BODY
#undef SPACE

#define SPACE local
#include BODY
#undef SPACE

#define SPACE generic
#include BODY
#undef SPACE

#undef WRITABLE
#define WRITABLE 0

#define SPACE constant
#include BODY
#undef SPACE

#undef WRITABLE
#undef BODY
