// Memory. An address is a number, and need not be aligned.

#define X86_BY_WIDTH(w, op) (w == 1 ? op(x86_u8) : w == 2 ? op(x86_u16) : w == 4 ? op(x86_u32) : op(x86_u64))

#define X86_LOAD(type) \
    __extension__({ type x86_cell_; __builtin_memcpy(&x86_cell_, (const void *)p, sizeof x86_cell_); x86_cell_; })
X86_FN x86_u64 x86_load(int w, x86_u64 p) { return X86_BY_WIDTH(w, X86_LOAD); }
#define X86_STORE(type) \
    __extension__({ type x86_cell_ = (type)a; __builtin_memcpy((void *)p, &x86_cell_, sizeof x86_cell_); })
X86_FN void x86_store(int w, x86_u64 p, x86_u64 a) { (void)X86_BY_WIDTH(w, X86_STORE); }
X86_FN void x86_push(x86_u64 sp, x86_u64 a) { x86_store(8, sp - 8, a); }
X86_FN x86_u64 x86_pop(x86_u64 sp) { return x86_load(8, sp); }

X86_FN void x86_movs(int w, x86_u64 to, x86_u64 from, x86_u64 n) {
    if (n && to - from >= n * w) __builtin_memmove((void *)to, (const void *)from, n * w);
    else for (; n; n--, to += w, from += w) x86_store(w, to, x86_load(w, from));
}
X86_FN void x86_stos(int w, x86_u64 to, x86_u64 a, x86_u64 n) { for (; n; n--, to += w) x86_store(w, to, a); }

// On x86 an aligned move is atomic, and other threads may rely on its order.
#define X86_SHARED_LOAD(type) __atomic_load_n((volatile type *)p, __ATOMIC_SEQ_CST)
X86_FN x86_u64 x86_shared_load(int w, x86_u64 p) { return p % w ? x86_load(w, p) : X86_BY_WIDTH(w, X86_SHARED_LOAD); }
#define X86_SHARED_STORE(type) __atomic_store_n((volatile type *)p, (type)a, __ATOMIC_SEQ_CST)
X86_FN void x86_shared_store(int w, x86_u64 p, x86_u64 a) {
    p % w ? x86_store(w, p, a) : X86_BY_WIDTH(w, X86_SHARED_STORE);
}

// A locked instruction is a full fence, also toward the plain C around it. C's atomics are that only on x86 itself.
#define X86_FULL_FENCE() __atomic_thread_fence(__ATOMIC_SEQ_CST)
    #ifdef __x86_64__
    #undef X86_FULL_FENCE
    #define X86_FULL_FENCE() __atomic_signal_fence(__ATOMIC_SEQ_CST)
    #endif

// X86_LOCKED runs one of C's atomic built-ins between two such fences. Other machines trap if the address is not
// aligned. So there it runs on a copy, under one lock for the whole program, and the bytes that changed are copied back.
typedef struct { x86_u64 address, before, copy; int width; } x86_access;
extern char x86_unaligned_lock;
    __attribute__((weak, visibility("default"))) char x86_unaligned_lock;
X86_FN x86_u64 x86_begin_access(x86_access *access, int w, x86_u64 p) {
    access->address = p, access->width = w, access->before = access->copy = 0;
    X86_FULL_FENCE();
    if (__builtin_expect(p % w == 0, 1)) return p;
    while (__atomic_test_and_set(&x86_unaligned_lock, __ATOMIC_SEQ_CST)) continue;
    access->before = access->copy = x86_load(w, p);
    return (x86_u64)&access->copy;
}
X86_FN void x86_end_access(x86_access *access) {
    int i;
    if (__builtin_expect(access->address % access->width != 0, 0)) {
        for (i = 0; i < access->width; i++)
            if ((x86_u8)((access->before ^ access->copy) >> 8 * i)) x86_store(1, access->address + i, access->copy >> 8 * i);
        __atomic_clear(&x86_unaligned_lock, __ATOMIC_SEQ_CST);
    }
    X86_FULL_FENCE();
}
#define X86_LOCKED(builtin, type, p, ...) __extension__({ x86_access x86_access_ __attribute__((cleanup(x86_end_access))); \
    builtin((volatile type *)x86_begin_access(&x86_access_, sizeof(type), p), __VA_ARGS__); })

// A locked instruction that no idiom has taken returns the old value.
#define X86_SWAP_IF(type) X86_LOCKED(__sync_val_compare_and_swap, type, p, (type)old, (type)a)
X86_FN x86_u64 x86_lock_cmpxchg(int w, x86_u64 p, x86_u64 old, x86_u64 a) { return X86_BY_WIDTH(w, X86_SWAP_IF); }
X86_FN x86_u64 x86_lock_neg(int w, x86_u64 p) {
    x86_u64 old, seen = x86_load(w, p);
    do old = seen; while ((seen = x86_lock_cmpxchg(w, p, old, -old)) != old);
    return old;
}
#define X86_PAIRED __attribute__((unused))
    #ifdef __x86_64__
    #undef X86_PAIRED
    #define X86_PAIRED __attribute__((unused, target("cx16")))
    #endif
static X86_PAIRED x86_u128 x86_swap_pair_if(x86_u64 p, x86_u128 old, x86_u128 a) {
    return __sync_val_compare_and_swap((volatile x86_u128 *)p, old, a);
}
X86_FN x86_vec x86_lock_cmpxchg_pair(int w, x86_u64 p, x86_u64 old0, x86_u64 old1, x86_u64 new0, x86_u64 new1) {
    x86_u128 seen;
    if (w == 4) return (x86_vec)(x86_u128)x86_lock_cmpxchg(8, p, old1 << 32 | (x86_u32)old0, new1 << 32 | (x86_u32)new0);
    X86_FULL_FENCE();
    seen = x86_swap_pair_if(p, (x86_u128)old1 << 64 | old0, (x86_u128)new1 << 64 | new0);
    X86_FULL_FENCE();
    return (x86_vec)seen;
}
