#ifndef __BUILT_IN_INTERNAL_TIMEVAL_H
#define __BUILT_IN_INTERNAL_TIMEVAL_H
struct timeval { long tv_sec, tv_usec; };
#endif
