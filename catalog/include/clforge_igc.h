#ifndef CLFORGE_IGC_H
#define CLFORGE_IGC_H
#endif
