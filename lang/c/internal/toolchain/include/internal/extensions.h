/* The compiler's extensions, in the C that the parser reads. These follow every compiler's predefined macros. */
#define __extension__
#define __const__ const
#define __FUNCTION__ __func__
#define __PRETTY_FUNCTION__ __func__
#define __float80 long double
#define __builtin_expect(value, likely) ((long)(value))
#define __builtin_expect_with_probability(value, likely, probability) ((long)(value))
#define __builtin_offsetof(type, member) ((unsigned long)&((type *)0)->member)
#define __builtin_va_arg(list, type) (*(__typeof__(type) *)__builtin_va_arg(list))
#define __builtin_types_compatible_p(a, b) \
  _Generic((const volatile __typeof__(a) *)0, const volatile __typeof__(b) *: 1, default: 0)

/* These return what their first argument points to. */
#define __atomic_exchange_n(p, ...) ((__typeof__(*(p)))__atomic_exchange_n(p, __VA_ARGS__))
#define __atomic_fetch_add(p, ...) ((__typeof__(*(p)))__atomic_fetch_add(p, __VA_ARGS__))
#define __atomic_fetch_sub(p, ...) ((__typeof__(*(p)))__atomic_fetch_sub(p, __VA_ARGS__))
#define __atomic_fetch_and(p, ...) ((__typeof__(*(p)))__atomic_fetch_and(p, __VA_ARGS__))
#define __atomic_fetch_or(p, ...) ((__typeof__(*(p)))__atomic_fetch_or(p, __VA_ARGS__))
#define __atomic_fetch_xor(p, ...) ((__typeof__(*(p)))__atomic_fetch_xor(p, __VA_ARGS__))
#define __atomic_add_fetch(p, ...) ((__typeof__(*(p)))__atomic_add_fetch(p, __VA_ARGS__))
#define __atomic_sub_fetch(p, ...) ((__typeof__(*(p)))__atomic_sub_fetch(p, __VA_ARGS__))
#define __atomic_and_fetch(p, ...) ((__typeof__(*(p)))__atomic_and_fetch(p, __VA_ARGS__))
#define __atomic_or_fetch(p, ...) ((__typeof__(*(p)))__atomic_or_fetch(p, __VA_ARGS__))
#define __atomic_xor_fetch(p, ...) ((__typeof__(*(p)))__atomic_xor_fetch(p, __VA_ARGS__))
#define __atomic_load_n(p, ...) ((__typeof__(*(p)))__atomic_load_n(p, __VA_ARGS__))
#define __sync_fetch_and_add(p, ...) ((__typeof__(*(p)))__sync_fetch_and_add(p, __VA_ARGS__))
#define __sync_fetch_and_sub(p, ...) ((__typeof__(*(p)))__sync_fetch_and_sub(p, __VA_ARGS__))
#define __sync_fetch_and_or(p, ...) ((__typeof__(*(p)))__sync_fetch_and_or(p, __VA_ARGS__))
#define __sync_fetch_and_and(p, ...) ((__typeof__(*(p)))__sync_fetch_and_and(p, __VA_ARGS__))
#define __sync_add_and_fetch(p, ...) ((__typeof__(*(p)))__sync_add_and_fetch(p, __VA_ARGS__))
#define __sync_sub_and_fetch(p, ...) ((__typeof__(*(p)))__sync_sub_and_fetch(p, __VA_ARGS__))
#define __sync_val_compare_and_swap(p, ...) ((__typeof__(*(p)))__sync_val_compare_and_swap(p, __VA_ARGS__))
#define __sync_lock_test_and_set(p, ...) ((__typeof__(*(p)))__sync_lock_test_and_set(p, __VA_ARGS__))
#define __c11_atomic_load(p, ...) ((__typeof__(*(p)))__c11_atomic_load(p, __VA_ARGS__))
#define __c11_atomic_exchange(p, ...) ((__typeof__(*(p)))__c11_atomic_exchange(p, __VA_ARGS__))
#define __c11_atomic_fetch_add(p, ...) ((__typeof__(*(p)))__c11_atomic_fetch_add(p, __VA_ARGS__))
#define __c11_atomic_fetch_sub(p, ...) ((__typeof__(*(p)))__c11_atomic_fetch_sub(p, __VA_ARGS__))
#define __c11_atomic_fetch_and(p, ...) ((__typeof__(*(p)))__c11_atomic_fetch_and(p, __VA_ARGS__))
#define __c11_atomic_fetch_or(p, ...) ((__typeof__(*(p)))__c11_atomic_fetch_or(p, __VA_ARGS__))
#define __c11_atomic_fetch_xor(p, ...) ((__typeof__(*(p)))__c11_atomic_fetch_xor(p, __VA_ARGS__))

/* The keywords of C23. */
#if __STDC_VERSION__ > 202000L || __STDC_VERSION__ == 202000L && (__GNUC__ >= 13 || __clang_major__ >= 15)
#define bool _Bool
#define true ((_Bool)+1)
#define false ((_Bool)+0)
#define nullptr ((void *)0)
#define static_assert _Static_assert
#define alignas _Alignas
#define alignof _Alignof
#define thread_local _Thread_local
#endif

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
