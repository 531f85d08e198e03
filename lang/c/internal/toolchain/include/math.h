#ifndef __MATH_H
#define __MATH_H
#define __MATH1(f) double f(double); float f##f(float); long double f##l(long double);
#define __MATH2(f) double f(double, double); float f##f(float, float); long double f##l(long double, long double);
__MATH1(acos) __MATH1(asin) __MATH1(atan) __MATH1(cos) __MATH1(sin) __MATH1(tan) __MATH1(acosh) __MATH1(asinh)
__MATH1(atanh) __MATH1(cosh) __MATH1(sinh) __MATH1(tanh) __MATH1(exp) __MATH1(exp2) __MATH1(expm1) __MATH1(log)
__MATH1(log10) __MATH1(log1p) __MATH1(log2) __MATH1(logb) __MATH1(cbrt) __MATH1(fabs) __MATH1(sqrt) __MATH1(erf)
__MATH1(erfc) __MATH1(lgamma) __MATH1(tgamma) __MATH1(ceil) __MATH1(floor) __MATH1(nearbyint) __MATH1(rint)
__MATH1(round) __MATH1(trunc)
__MATH2(atan2) __MATH2(hypot) __MATH2(pow) __MATH2(fmod) __MATH2(remainder) __MATH2(copysign) __MATH2(fdim)
__MATH2(fmax) __MATH2(fmin) __MATH2(nextafter)
double fma(double, double, double), ldexp(double, int), scalbn(double, int), frexp(double, int *);
double modf(double, double *), nan(const char *);
float fmaf(float, float, float), ldexpf(float, int), scalbnf(float, int), frexpf(float, int *), modff(float, float *);
long lround(double), lroundf(float), lrint(double), lrintf(float), llround(double), llrint(double);
int isnan(double), isinf(double), isfinite(double), signbit(double);
typedef float float_t;
typedef double double_t;
#define HUGE_VAL (1.0 / 0.0)
#define HUGE_VALF (1.0F / 0.0F)
#define INFINITY (1.0F / 0.0F)
#define NAN (0.0F / 0.0F)
#define M_E 2.7182818284590452354
#define M_LOG2E 1.4426950408889634074
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440
#endif
