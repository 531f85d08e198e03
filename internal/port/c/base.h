// The machine's types, and the way between them and a statement's C operands. A width w is in bytes.

typedef __UINT64_TYPE__ x86_u64;
    __extension__ _Static_assert(sizeof(void *) == 8 && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
        "translated x86-64 code needs a 64-bit little-endian target");
typedef __UINT32_TYPE__ x86_u32;
typedef __UINT16_TYPE__ x86_u16;
typedef __UINT8_TYPE__ x86_u8;
typedef __INT64_TYPE__ x86_i64;
typedef __INT32_TYPE__ x86_i32;
typedef __INT16_TYPE__ x86_i16;
typedef __INT8_TYPE__ x86_i8;
__extension__ typedef unsigned __int128 x86_u128;
__extension__ typedef __int128 x86_i128;
typedef x86_u64 x86_vec __attribute__((vector_size(16)));

#define X86_FN static __inline__ __attribute__((always_inline, unused))

#define X86_UINT(w) __typeof__(__builtin_choose_expr((w) == 1, (x86_u8)0, __builtin_choose_expr((w) == 2, (x86_u16)0, \
    __builtin_choose_expr((w) == 4, (x86_u32)0, (x86_u64)0))))

// A register holds the bits of its operand, whatever the type.
#define X86_GET(type, e) __extension__({ __typeof__((void)0, e) x86_in_ = e; type x86_bits_ = {0}; \
    _Static_assert(sizeof x86_in_ <= sizeof(type), "the operand is wider than its register"); \
    __builtin_memcpy(&x86_bits_, &x86_in_, sizeof x86_in_); x86_bits_; })
#define X86_PUT(type, e, value) __extension__({ __typeof__((void)0, e) x86_to_; type x86_bits_ = value; \
    _Static_assert(sizeof x86_to_ <= sizeof(type), "the operand is wider than its register"); \
    __builtin_memcpy(&x86_to_, &x86_bits_, sizeof x86_to_); e = x86_to_; (void)0; })

// The place of an output is found once, before the statement runs. One that is named without `*`, `[` or `->` cannot
// move, and may have no address, as a register variable has none. So X86_FIND takes the address of the others alone.
#define X86_TEXT(...) #__VA_ARGS__
#define X86_LACKS(text, c) (__builtin_constant_p(!__builtin_strchr(text, c)) ? !__builtin_strchr(text, c) : 0)
#define X86_IS_NAMED(e) (X86_LACKS(X86_TEXT(e), '*') && X86_LACKS(X86_TEXT(e), '[') && X86_LACKS(X86_TEXT(e), '>'))
#define X86_FIND(stays, pointer, e) __extension__ __auto_type pointer = &__builtin_choose_expr(stays(e), (char){0}, e)
#define X86_FOUND(stays, pointer, e) __builtin_choose_expr(stays(e), e, *pointer)

// Nor can the place of a statement's only output move. It may be a bit-field, and needs no address unless finding it has
// an effect. GCC folds a product with 0 only where it has none.
#define X86_HAS_NO_EFFECT(e) (X86_IS_NAMED(e) || __builtin_constant_p(((void)(e), 1) * 0))

// An integer or a pointer as a register holds it. A plain char is signed on x86-64, and not on every other machine.
#define X86_WIDEN(e) __extension__ _Generic(e, char: (x86_u64)(x86_i8)(x86_u64)e, default: (x86_u64)e)

X86_FN x86_u64 x86_low(int w, x86_u64 a) { return w == 8 ? a : a & (((x86_u64)1 << (8 * w & 63)) - 1); }
X86_FN x86_i64 x86_signed(int w, x86_u64 a) { return (x86_i64)(a << (64 - 8 * w)) >> (64 - 8 * w); }

// The compiler prints a constant operand as a signed number of its own width.
#define X86_IMM(e) ((x86_u64)x86_signed(sizeof e, (x86_u64)e))
#define X86_EITHER(is_constant, e) ((x86_u64)x86_signed(is_constant ? sizeof((void)0, e) : 8, X86_GET(x86_u64, e)))

// The compiler works this out for strings that a macro is given.
#define X86_IS(given, text) (__builtin_strcmp("" given, "" text) == 0)

X86_FN x86_u64 x86_high(x86_u64 a) { return a >> 8 & 0xff; }
X86_FN x86_u64 x86_merge(int w, x86_u64 old, x86_u64 a) { return w >= 4 ? a : (old ^ x86_low(w, old)) | a; }
X86_FN x86_u64 x86_merge_high(x86_u64 old, x86_u64 a) { return (old & ~(x86_u64)0xff00) | a << 8; }
X86_FN x86_u64 x86_keep(x86_u64 old) { return old; }
X86_FN x86_u64 x86_pick(int w, x86_u64 test, x86_u64 a, x86_u64 old) {
    return x86_low(w, old ^ ((a ^ old) & -(x86_u64)(test != 0)));
}
