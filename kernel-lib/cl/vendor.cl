// The portable bodies of the functions in clforge_shader.h. ELEMENT is float, and WIDTH is 4.
#include "shader/arithmetic.inc"
#include "shader/group.inc"
