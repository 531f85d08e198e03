#ifndef __SYS_TYPES_H
#define __SYS_TYPES_H
#include <stddef.h>
typedef long ssize_t, off_t, time_t, clock_t, suseconds_t;
typedef int pid_t, clockid_t;
#endif
