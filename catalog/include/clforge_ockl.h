#ifndef CLFORGE_OCKL_H
#define CLFORGE_OCKL_H
#endif
