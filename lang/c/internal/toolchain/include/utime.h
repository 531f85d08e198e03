#ifndef __BUILT_IN_UTIME_H
#define __BUILT_IN_UTIME_H
#include <internal/names.h>
typedef long time_t;
struct utimbuf { long actime, modtime; };
int utime(const char *, const struct utimbuf *);
#endif
