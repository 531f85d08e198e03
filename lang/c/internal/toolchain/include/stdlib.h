#ifndef __BUILT_IN_STDLIB_H
#define __BUILT_IN_STDLIB_H
#include <internal/names.h>
#include <internal/size.h>
typedef int wchar_t;
typedef struct { int quot, rem; } div_t;
typedef struct { long quot, rem; } ldiv_t;
typedef struct { long long quot, rem; } lldiv_t;
typedef int (*__compar_fn_t)(const void *, const void *);
#define EXIT_FAILURE 1
#define EXIT_SUCCESS 0
#define RAND_MAX 2147483647
double atof(const char *);
int atoi(const char *);
long int atol(const char *);
long long int atoll(const char *);
double strtod(const char *, char **);
float strtof(const char *, char **);
long double strtold(const char *, char **);
long int strtol(const char *, char **, int);
long unsigned int strtoul(const char *, char **, int);
long long int strtoll(const char *, char **, int);
long long unsigned int strtoull(const char *, char **, int);
int rand(void);
void srand(unsigned int);
void *malloc(size_t);
void *calloc(size_t, size_t);
void *realloc(void *, size_t);
void free(void *);
void *aligned_alloc(size_t, size_t);
void abort(void);
int atexit(void (*)(void));
int at_quick_exit(void (*)(void));
void exit(int);
void quick_exit(int);
void _Exit(int);
char *getenv(const char *);
int system(const char *);
void *bsearch(const void *, const void *, size_t, size_t, __compar_fn_t);
void qsort(void *, size_t, size_t, __compar_fn_t);
int abs(int);
long int labs(long int);
long long int llabs(long long int);
div_t div(int, int);
ldiv_t ldiv(long int, long int);
lldiv_t lldiv(long long int, long long int);
int mblen(const char *, size_t);
int mbtowc(wchar_t *, const char *, size_t);
int wctomb(char *, wchar_t);
size_t mbstowcs(wchar_t *, const char *, size_t);
size_t wcstombs(char *, const wchar_t *, size_t);
#ifdef __POSIX_NAMES
#include <alloca.h>
#include <sys/types.h>
long long int strtoq(const char *, char **, int);
long long unsigned int strtouq(const char *, char **, int);
char *l64a(long int);
long int a64l(const char *);
long int random(void);
void srandom(unsigned int);
char *initstate(unsigned int, char *, size_t);
char *setstate(char *);
int rand_r(unsigned int *);
double drand48(void);
double erand48(short unsigned int *);
long int lrand48(void);
long int nrand48(short unsigned int *);
long int mrand48(void);
long int jrand48(short unsigned int *);
void srand48(long int);
short unsigned int *seed48(short unsigned int *);
void lcong48(short unsigned int *);
unsigned arc4random(void);
void arc4random_buf(void *, size_t);
unsigned arc4random_uniform(unsigned);
void *reallocarray(void *, size_t, size_t);
void *valloc(size_t);
int posix_memalign(void **, size_t, size_t);
int on_exit(void (*)(int, void *), void *);
int putenv(char *);
int setenv(const char *, const char *, int);
int unsetenv(const char *);
int clearenv(void);
char *mktemp(char *);
int mkstemp(char *);
int mkstemps(char *, int);
char *mkdtemp(char *);
char *realpath(const char *, char *);
char *ecvt(double, int, int *, int *);
char *fcvt(double, int, int *, int *);
char *gcvt(double, int, char *);
char *qecvt(long double, int, int *, int *);
char *qfcvt(long double, int, int *, int *);
char *qgcvt(long double, int, char *);
int rpmatch(const char *);
int getsubopt(char **, char *const *, char **);
int getloadavg(double *, int);
#endif
#endif
