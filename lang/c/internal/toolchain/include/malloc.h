#ifndef __BUILT_IN_MALLOC_H
#define __BUILT_IN_MALLOC_H
#include <internal/names.h>
#include <stddef.h>
#include <stdio.h>
void *malloc(size_t);
void *calloc(size_t, size_t);
void *realloc(void *, size_t);
void free(void *);
void *memalign(size_t, size_t);
void *valloc(size_t);
#endif
