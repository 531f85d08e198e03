#ifndef __BUILT_IN_INTERNAL_SIGSET_H
#define __BUILT_IN_INTERNAL_SIGSET_H
typedef struct { unsigned long __val[16]; } __sigset_t;
#endif
