#undef assert
#ifdef NDEBUG
#define assert(e) ((void)0)
#else
void assert(_Bool);
#endif
#define static_assert _Static_assert
