#ifndef __BUILT_IN_STDDEF_H
#define __BUILT_IN_STDDEF_H
#include <internal/size.h>
typedef long ptrdiff_t;
typedef int wchar_t;
typedef struct { long long __integer; long double __float; } max_align_t;
#define offsetof(type, member) __builtin_offsetof(type, member)
#endif
