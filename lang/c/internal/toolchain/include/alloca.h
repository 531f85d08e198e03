#ifndef __BUILT_IN_ALLOCA_H
#define __BUILT_IN_ALLOCA_H
#include <internal/names.h>
#include <internal/size.h>
void *alloca(size_t);
#endif
