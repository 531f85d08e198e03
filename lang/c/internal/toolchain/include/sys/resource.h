#ifndef __BUILT_IN_SYS_RESOURCE_H
#define __BUILT_IN_SYS_RESOURCE_H
#include <internal/names.h>
#include <internal/timeval.h>
typedef unsigned long rlim_t;
struct rlimit { rlim_t rlim_cur, rlim_max; };
struct rusage {
  struct timeval ru_utime, ru_stime;
  long ru_maxrss, ru_ixrss, ru_idrss, ru_isrss, ru_minflt, ru_majflt, ru_nswap, ru_inblock, ru_oublock, ru_msgsnd;
  long ru_msgrcv, ru_nsignals, ru_nvcsw, ru_nivcsw;
};
#define RLIMIT_AS 9
#define RLIMIT_CORE 4
#define RLIMIT_CPU 0
#define RLIMIT_DATA 2
#define RLIMIT_FSIZE 1
#define RLIMIT_LOCKS 10
#define RLIMIT_MEMLOCK 8
#define RLIMIT_MSGQUEUE 12
#define RLIMIT_NICE 13
#define RLIMIT_NLIMITS 16
#define RLIMIT_NOFILE 7
#define RLIMIT_NPROC 6
#define RLIMIT_OFILE 7
#define RLIMIT_RSS 5
#define RLIMIT_RTPRIO 14
#define RLIMIT_RTTIME 15
#define RLIMIT_SIGPENDING 11
#define RLIMIT_STACK 3
#define RLIM_INFINITY 18446744073709551615UL
#define RUSAGE_CHILDREN (-1)
#define RUSAGE_SELF 0
int getrlimit(int, struct rlimit *);
int setrlimit(int, const struct rlimit *);
int getrusage(int, struct rusage *);
int getpriority(int, unsigned);
int setpriority(int, unsigned, int);
#endif
