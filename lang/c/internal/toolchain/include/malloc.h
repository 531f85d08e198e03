#ifndef __MALLOC_H
#define __MALLOC_H
#include <stdlib.h>
void *memalign(size_t, size_t);
#endif
