#ifndef __BUILT_IN_INTERNAL_TIMESPEC_H
#define __BUILT_IN_INTERNAL_TIMESPEC_H
struct timespec { long tv_sec, tv_nsec; };
#endif
