#ifndef __BUILT_IN_MATH_H
#define __BUILT_IN_MATH_H
#include <internal/names.h>
typedef float float_t;
typedef double double_t;
#define HUGE_VAL (__builtin_huge_val())
#define HUGE_VALF (__builtin_huge_valf())
#define HUGE_VALL (__builtin_huge_vall())
#define INFINITY (__builtin_inff())
#define NAN (__builtin_nanf(""))
#define isinf(x) __builtin_isinf_sign(x)
#define fpclassify(x) __builtin_fpclassify(FP_NAN, FP_INFINITE, FP_NORMAL, FP_SUBNORMAL, FP_ZERO, x)
#define isnan(x) __builtin_isnan(x)
#define isfinite(x) __builtin_isfinite(x)
#define isnormal(x) __builtin_isnormal(x)
#define signbit(x) __builtin_signbit(x)
#define isgreater(x, y) __builtin_isgreater(x, y)
#define isgreaterequal(x, y) __builtin_isgreaterequal(x, y)
#define isless(x, y) __builtin_isless(x, y)
#define islessequal(x, y) __builtin_islessequal(x, y)
#define islessgreater(x, y) __builtin_islessgreater(x, y)
#define isunordered(x, y) __builtin_isunordered(x, y)
#define FP_ILOGB0 (-2147483647 - 1)
#define FP_ILOGBNAN (-2147483647 - 1)
#define FP_INFINITE 1
#define FP_NAN 0
#define FP_NORMAL 4
#define FP_SUBNORMAL 3
#define FP_ZERO 2
#define MATH_ERREXCEPT 2
#define MATH_ERRNO 1
#define math_errhandling 3
double acos(double);
double asin(double);
double atan(double);
double atan2(double, double);
double cos(double);
double sin(double);
double tan(double);
double cosh(double);
double sinh(double);
double tanh(double);
double acosh(double);
double asinh(double);
double atanh(double);
double exp(double);
double frexp(double, int *);
double ldexp(double, int);
double log(double);
double log10(double);
double modf(double, double *);
double expm1(double);
double log1p(double);
double logb(double);
double exp2(double);
double log2(double);
double pow(double, double);
double sqrt(double);
double hypot(double, double);
double cbrt(double);
double ceil(double);
double fabs(double);
double floor(double);
double fmod(double, double);
double copysign(double, double);
double nan(const char *);
double erf(double);
double erfc(double);
double lgamma(double);
double tgamma(double);
double rint(double);
double nextafter(double, double);
double nexttoward(double, long double);
double remainder(double, double);
double scalbn(double, int);
int ilogb(double);
double scalbln(double, long int);
double nearbyint(double);
double round(double);
double trunc(double);
double remquo(double, double, int *);
long int lrint(double);
long long int llrint(double);
long int lround(double);
long long int llround(double);
double fdim(double, double);
double fmax(double, double);
double fmin(double, double);
double fma(double, double, double);
float acosf(float);
float asinf(float);
float atanf(float);
float atan2f(float, float);
float cosf(float);
float sinf(float);
float tanf(float);
float coshf(float);
float sinhf(float);
float tanhf(float);
float acoshf(float);
float asinhf(float);
float atanhf(float);
float expf(float);
float frexpf(float, int *);
float ldexpf(float, int);
float logf(float);
float log10f(float);
float modff(float, float *);
float expm1f(float);
float log1pf(float);
float logbf(float);
float exp2f(float);
float log2f(float);
float powf(float, float);
float sqrtf(float);
float hypotf(float, float);
float cbrtf(float);
float ceilf(float);
float fabsf(float);
float floorf(float);
float fmodf(float, float);
float copysignf(float, float);
float nanf(const char *);
float erff(float);
float erfcf(float);
float lgammaf(float);
float tgammaf(float);
float rintf(float);
float nextafterf(float, float);
float nexttowardf(float, long double);
float remainderf(float, float);
float scalbnf(float, int);
int ilogbf(float);
float scalblnf(float, long int);
float nearbyintf(float);
float roundf(float);
float truncf(float);
float remquof(float, float, int *);
long int lrintf(float);
long long int llrintf(float);
long int lroundf(float);
long long int llroundf(float);
float fdimf(float, float);
float fmaxf(float, float);
float fminf(float, float);
float fmaf(float, float, float);
long double acosl(long double);
long double asinl(long double);
long double atanl(long double);
long double atan2l(long double, long double);
long double cosl(long double);
long double sinl(long double);
long double tanl(long double);
long double coshl(long double);
long double sinhl(long double);
long double tanhl(long double);
long double acoshl(long double);
long double asinhl(long double);
long double atanhl(long double);
long double expl(long double);
long double frexpl(long double, int *);
long double ldexpl(long double, int);
long double logl(long double);
long double log10l(long double);
long double modfl(long double, long double *);
long double expm1l(long double);
long double log1pl(long double);
long double logbl(long double);
long double exp2l(long double);
long double log2l(long double);
long double powl(long double, long double);
long double sqrtl(long double);
long double hypotl(long double, long double);
long double cbrtl(long double);
long double ceill(long double);
long double fabsl(long double);
long double floorl(long double);
long double fmodl(long double, long double);
long double copysignl(long double, long double);
long double nanl(const char *);
long double erfl(long double);
long double erfcl(long double);
long double lgammal(long double);
long double tgammal(long double);
long double rintl(long double);
long double nextafterl(long double, long double);
long double nexttowardl(long double, long double);
long double remainderl(long double, long double);
long double scalbnl(long double, int);
int ilogbl(long double);
long double scalblnl(long double, long int);
long double nearbyintl(long double);
long double roundl(long double);
long double truncl(long double);
long double remquol(long double, long double, int *);
long int lrintl(long double);
long long int llrintl(long double);
long int lroundl(long double);
long long int llroundl(long double);
long double fdiml(long double, long double);
long double fmaxl(long double, long double);
long double fminl(long double, long double);
long double fmal(long double, long double, long double);
#ifdef __POSIX_NAMES
#define M_1_PI 0.31830988618379069
#define M_2_PI 0.63661977236758138
#define M_2_SQRTPI 1.1283791670955126
#define M_E 2.7182818284590451
#define M_LN10 2.3025850929940459
#define M_LN2 0.69314718055994529
#define M_LOG10E 0.43429448190325182
#define M_LOG2E 1.4426950408889634
#define M_PI 3.1415926535897931
#define M_PI_2 1.5707963267948966
#define M_PI_4 0.78539816339744828
#define M_SQRT1_2 0.70710678118654757
#define M_SQRT2 1.4142135623730951
int finite(double);
double drem(double, double);
double significand(double);
double j0(double);
double j1(double);
double jn(int, double);
double y0(double);
double y1(double);
double yn(int, double);
double gamma(double);
double scalb(double, double);
int isinff(float);
int finitef(float);
float dremf(float, float);
float significandf(float);
int isnanf(float);
float j0f(float);
float j1f(float);
float jnf(int, float);
float y0f(float);
float y1f(float);
float ynf(int, float);
float gammaf(float);
float scalbf(float, float);
int isinfl(long double);
int finitel(long double);
long double dreml(long double, long double);
long double significandl(long double);
int isnanl(long double);
long double j0l(long double);
long double j1l(long double);
long double jnl(int, long double);
long double y0l(long double);
long double y1l(long double);
long double ynl(int, long double);
long double gammal(long double);
long double scalbl(long double, long double);
#endif
#endif
