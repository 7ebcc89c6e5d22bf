#ifndef CLFORGE_SHADER_H
#define CLFORGE_SHADER_H
#endif
