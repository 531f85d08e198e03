#ifndef __COMPLEX_H
#define __COMPLEX_H
#define complex _Complex
#define I (1.0iF)
double creal(double _Complex), cimag(double _Complex), cabs(double _Complex), carg(double _Complex);
double _Complex conj(double _Complex), cexp(double _Complex), csqrt(double _Complex);
#endif
