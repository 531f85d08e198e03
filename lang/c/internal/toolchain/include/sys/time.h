#ifndef __BUILT_IN_SYS_TIME_H
#define __BUILT_IN_SYS_TIME_H
#include <internal/names.h>
#include <internal/timeval.h>
typedef long time_t, suseconds_t;
struct timezone { int tz_minuteswest, tz_dsttime; };
int gettimeofday(struct timeval *, void *);
int utimes(const char *, const struct timeval *);
#ifdef __POSIX_NAMES
int settimeofday(const struct timeval *, const struct timezone *);
int adjtime(const struct timeval *, struct timeval *);
int lutimes(const char *, const struct timeval *);
int futimes(int, const struct timeval *);
#endif
#endif
