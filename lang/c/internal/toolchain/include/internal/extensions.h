/* The compiler's extensions, in the C that the parser reads. These follow every compiler's predefined macros. */
#define __extension__
#define __const__ const
#define __FUNCTION__ __func__
#define __PRETTY_FUNCTION__ __func__
#define __float80 long double
#define __builtin_expect(value, likely) ((long)(value))
#define __builtin_expect_with_probability(value, likely, probability) ((long)(value))
#define __builtin_offsetof(type, member) ((unsigned long)&((type *)0)->member)
#define __builtin_va_arg(list, type) (*(type *)__builtin_va_arg(list))
#define __builtin_types_compatible_p(a, b) _Generic((__typeof__(a) *)0, __typeof__(b) *: 1, default: 0)

/* glibc then declares isdigit and the like, and does not define them by its tables. */
#define __NO_CTYPE 1

/* Clang lacks these keywords, so glibc declares types by their names. */
#ifdef __clang__
#define _Float32 __Float32
#define _Float64 __Float64
#define _Float32x __Float32x
#define _Float64x __Float64x
#define _Float128 __Float128
#define _Nullable
#define _Null_unspecified
#endif
