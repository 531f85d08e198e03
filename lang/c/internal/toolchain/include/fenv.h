#ifndef __BUILT_IN_FENV_H
#define __BUILT_IN_FENV_H
#include <internal/names.h>
typedef unsigned short fexcept_t;
typedef struct { unsigned __state[8]; } fenv_t;
#define FE_DFL_ENV ((const fenv_t *)-1)
#define FE_ALL_EXCEPT 61
#define FE_DIVBYZERO 4
#define FE_DOWNWARD 1024
#define FE_INEXACT 32
#define FE_INVALID 1
#define FE_OVERFLOW 8
#define FE_TONEAREST 0
#define FE_TOWARDZERO 3072
#define FE_UNDERFLOW 16
#define FE_UPWARD 2048
int feclearexcept(int);
int fegetexceptflag(fexcept_t *, int);
int feraiseexcept(int);
int fesetexceptflag(const fexcept_t *, int);
int fetestexcept(int);
int fegetround(void);
int fesetround(int);
int fegetenv(fenv_t *);
int feholdexcept(fenv_t *);
int fesetenv(const fenv_t *);
int feupdateenv(const fenv_t *);
#endif
