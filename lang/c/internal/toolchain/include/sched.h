#ifndef __BUILT_IN_SCHED_H
#define __BUILT_IN_SCHED_H
#include <internal/names.h>
#include <internal/size.h>
#include <internal/timespec.h>
typedef int pid_t;
typedef long time_t;
struct sched_param { int sched_priority; };
#define SCHED_FIFO 1
#define SCHED_OTHER 0
#define SCHED_RR 2
int sched_setparam(int, const struct sched_param *);
int sched_getparam(int, struct sched_param *);
int sched_setscheduler(int, int, const struct sched_param *);
int sched_getscheduler(int);
int sched_yield(void);
int sched_get_priority_max(int);
int sched_get_priority_min(int);
int sched_rr_get_interval(int, struct timespec *);
#endif
