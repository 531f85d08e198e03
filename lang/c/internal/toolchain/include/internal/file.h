#ifndef __BUILT_IN_INTERNAL_FILE_H
#define __BUILT_IN_INTERNAL_FILE_H
typedef struct _IO_FILE { long __state[27]; } FILE;
typedef struct { int __count, __value; } __mbstate_t;
#endif
