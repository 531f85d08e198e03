#ifndef __BUILT_IN_INTERNAL_SIZE_H
#define __BUILT_IN_INTERNAL_SIZE_H
typedef unsigned long size_t;
#define NULL ((void *)0)
#endif
