#undef assert
#ifdef NDEBUG
#define assert(e) ((void)0)
#else
#define assert assert
void assert(_Bool);
#endif
#if __STDC_VERSION__ >= 201112L
#define static_assert _Static_assert
#endif
#if __has_include(<features.h>)
#include <features.h>
#endif
