#ifndef __BUILT_IN_STRINGS_H
#define __BUILT_IN_STRINGS_H
#include <internal/names.h>
#include <internal/size.h>
int bcmp(const void *, const void *, size_t);
void bcopy(const void *, void *, size_t);
void bzero(void *, size_t);
char *index(const char *, int);
char *rindex(const char *, int);
int ffs(int);
int strcasecmp(const char *, const char *);
int strncasecmp(const char *, const char *, size_t);
#ifdef __POSIX_NAMES
int ffsl(long int);
int ffsll(long long int);
#endif
#endif
