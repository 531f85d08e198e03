#ifndef __STDLIB_H
#define __STDLIB_H
#include <stddef.h>
#include <sys/types.h>
#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define RAND_MAX 2147483647
typedef struct { int quot, rem; } div_t;
div_t div(int, int);
void *malloc(size_t), *calloc(size_t, size_t), *realloc(void *, size_t), *aligned_alloc(size_t, size_t);
void *alloca(size_t), *bsearch(), free(void *), exit(int), abort(void);
int abs(int), rand(void);
long labs(long), llabs(long), atol(const char *), strtol(const char *, char **, int), random(void);
unsigned long strtoul(const char *, char **, int);
double atof(const char *), strtod(const char *, char **), drand48(void);
char *getenv(const char *);
#endif
