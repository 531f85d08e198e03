// The integer instructions. Each reads the low w bytes of its operands, and returns w bytes or a flag.

X86_FN x86_u64 x86_zero(int w, x86_u64 a) { return x86_low(w, a) == 0; }
X86_FN x86_u64 x86_sign(int w, x86_u64 a) { return x86_signed(w, a) < 0; }
X86_FN x86_u64 x86_parity(x86_u64 a) { return !__builtin_parity(a & 0xff); }
X86_FN x86_u64 x86_zero_extend(int w, int from, x86_u64 a) { return x86_low(w, x86_low(from, a)); }
X86_FN x86_u64 x86_sign_extend(int w, int from, x86_u64 a) { return x86_low(w, (x86_u64)x86_signed(from, a)); }

X86_FN x86_u64 x86_and(int w, x86_u64 a, x86_u64 b) { return x86_low(w, a & b); }
X86_FN x86_u64 x86_or(int w, x86_u64 a, x86_u64 b) { return x86_low(w, a | b); }
X86_FN x86_u64 x86_xor(int w, x86_u64 a, x86_u64 b) { return x86_low(w, a ^ b); }
X86_FN x86_u64 x86_neg(int w, x86_u64 a) { return x86_low(w, -a); }

X86_FN x86_u64 x86_add(int w, x86_u64 a, x86_u64 b) { return x86_low(w, a + b); }
X86_FN x86_u64 x86_add_cf(int w, x86_u64 a, x86_u64 b) { return x86_add(w, a, b) < x86_low(w, b); }
X86_FN x86_u64 x86_adc(int w, x86_u64 a, x86_u64 b, x86_u64 c) { return x86_low(w, a + b + c); }
X86_FN x86_u64 x86_adc_cf(int w, x86_u64 a, x86_u64 b, x86_u64 c) { return x86_add_cf(w, a, b) | x86_add_cf(w, a + b, c); }
X86_FN x86_u64 x86_adc_of(int w, x86_u64 a, x86_u64 b, x86_u64 c) { return x86_sign(w, ~(a ^ b) & (a ^ (a + b + c))); }
X86_FN x86_u64 x86_add_of(int w, x86_u64 a, x86_u64 b) { return x86_adc_of(w, a, b, 0); }

X86_FN x86_u64 x86_sub(int w, x86_u64 a, x86_u64 b) { return x86_low(w, a - b); }
X86_FN x86_u64 x86_sub_cf(int w, x86_u64 a, x86_u64 b) { return x86_low(w, a) < x86_low(w, b); }
X86_FN x86_u64 x86_sbb(int w, x86_u64 a, x86_u64 b, x86_u64 c) { return x86_low(w, a - b - c); }
X86_FN x86_u64 x86_sbb_cf(int w, x86_u64 a, x86_u64 b, x86_u64 c) { return x86_sub_cf(w, a, b) | x86_sub_cf(w, a - b, c); }
X86_FN x86_u64 x86_sbb_of(int w, x86_u64 a, x86_u64 b, x86_u64 c) { return x86_sign(w, (a ^ b) & (a ^ (a - b - c))); }
X86_FN x86_u64 x86_sub_of(int w, x86_u64 a, x86_u64 b) { return x86_sbb_of(w, a, b, 0); }

// Comparisons: less and greater are signed, below and above unsigned.
X86_FN x86_u64 x86_nonzero(int w, x86_u64 a) { return x86_low(w, a) != 0; }
X86_FN x86_u64 x86_equal(int w, x86_u64 a, x86_u64 b) { return x86_low(w, a) == x86_low(w, b); }
X86_FN x86_u64 x86_unequal(int w, x86_u64 a, x86_u64 b) { return x86_low(w, a) != x86_low(w, b); }
X86_FN x86_u64 x86_less(int w, x86_u64 a, x86_u64 b) { return x86_signed(w, a) < x86_signed(w, b); }
X86_FN x86_u64 x86_less_or_equal(int w, x86_u64 a, x86_u64 b) { return x86_signed(w, a) <= x86_signed(w, b); }
X86_FN x86_u64 x86_greater(int w, x86_u64 a, x86_u64 b) { return x86_signed(w, a) > x86_signed(w, b); }
X86_FN x86_u64 x86_greater_or_equal(int w, x86_u64 a, x86_u64 b) { return x86_signed(w, a) >= x86_signed(w, b); }
X86_FN x86_u64 x86_below_or_equal(int w, x86_u64 a, x86_u64 b) { return x86_low(w, a) <= x86_low(w, b); }
X86_FN x86_u64 x86_above(int w, x86_u64 a, x86_u64 b) { return x86_low(w, a) > x86_low(w, b); }
X86_FN x86_u64 x86_above_or_equal(int w, x86_u64 a, x86_u64 b) { return x86_low(w, a) >= x86_low(w, b); }

// A one's complement sum counts its carries, and adds them all at its end.
X86_FN x86_u64 x86_count_carry(int w, x86_u64 a, x86_u64 b, x86_u64 count) { return count + x86_add_cf(w, a, b); }
X86_FN x86_u64 x86_add_carries(int w, x86_u64 a, x86_u64 count) {
    x86_u128 sum = (x86_u128)x86_low(w, a) + count;
    while (sum >> 8 * w) sum = x86_low(w, (x86_u64)sum) + (sum >> 8 * w);
    return (x86_u64)sum;
}

// A count has been through x86_count.
X86_FN x86_u64 x86_count(int w, x86_u64 n) { return n & (w == 8 ? 63 : 31); }
X86_FN x86_u64 x86_shl(int w, x86_u64 a, x86_u64 n) { return x86_low(w, a << n); }
X86_FN x86_u64 x86_shr(int w, x86_u64 a, x86_u64 n) { return x86_low(w, a) >> n; }
X86_FN x86_u64 x86_sar(int w, x86_u64 a, x86_u64 n) { return x86_low(w, (x86_u64)(x86_signed(w, a) >> n)); }
X86_FN x86_u64 x86_shl_cf(int w, x86_u64 a, x86_u64 n) { return x86_sign(w, a << ((n - 1) & 63)); }
X86_FN x86_u64 x86_shr_cf(int w, x86_u64 a, x86_u64 n) { return x86_shr(w, a, (n - 1) & 63) & 1; }
X86_FN x86_u64 x86_sar_cf(int w, x86_u64 a, x86_u64 n) { return x86_sar(w, a, (n - 1) & 63) & 1; }
X86_FN x86_u64 x86_shld(int w, x86_u64 a, x86_u64 b, x86_u64 n) {
    return x86_shl(w, a, n) | (n ? x86_shr(w, b, (8 * w - n) & 63) : 0);
}
X86_FN x86_u64 x86_shrd(int w, x86_u64 a, x86_u64 b, x86_u64 n) {
    return x86_shr(w, a, n) | (n ? x86_shl(w, b, (8 * w - n) & 63) : 0);
}
X86_FN x86_u64 x86_rol(int w, x86_u64 a, x86_u64 n) {
    return x86_shl(w, a, n & (8 * w - 1)) | x86_shr(w, a, -n & (8 * w - 1));
}
X86_FN x86_u64 x86_ror(int w, x86_u64 a, x86_u64 n) { return x86_rol(w, a, -n); }
X86_FN x86_u64 x86_rol_cf(int w, x86_u64 result) { return x86_low(w, result) & 1; }
X86_FN x86_u64 x86_ror_cf(int w, x86_u64 result) { return x86_sign(w, result); }

X86_FN x86_u64 x86_mul(int w, x86_u64 a, x86_u64 b) { return x86_low(w, a * b); }
X86_FN x86_u64 x86_mul_high(int w, x86_u64 a, x86_u64 b) {
    return (x86_u64)((x86_u128)x86_low(w, a) * x86_low(w, b) >> 8 * w);
}
X86_FN x86_u64 x86_mul_cf(int w, x86_u64 a, x86_u64 b) { return x86_mul_high(w, a, b) != 0; }
X86_FN x86_u64 x86_imul_high(int w, x86_u64 a, x86_u64 b) {
    return x86_low(w, (x86_u64)((x86_i128)x86_signed(w, a) * x86_signed(w, b) >> 8 * w));
}
X86_FN x86_u64 x86_imul_cf(int w, x86_u64 a, x86_u64 b) { return x86_imul_high(w, a, b) != x86_sar(w, a * b, 8 * w - 1); }

// A quotient that does not fit traps, as a division by zero does.
X86_FN x86_u64 x86_div(int w, x86_u64 high, x86_u64 a, x86_u64 b) {
    if (x86_low(w, high) >= x86_low(w, b)) __builtin_trap();
    if (w < 8) return (x86_low(w, high) << (8 * w & 63) | x86_low(w, a)) / x86_low(w, b);
    return (x86_u64)(((x86_u128)high << 64 | a) / b);
}
X86_FN x86_u64 x86_div_rest(int w, x86_u64 high, x86_u64 a, x86_u64 b) {
    return x86_low(w, a - x86_div(w, high, a, b) * b);
}
X86_FN x86_u64 x86_idiv(int w, x86_u64 high, x86_u64 a, x86_u64 b) {
    x86_i128 whole = (x86_i128)((x86_u128)x86_signed(w, high) << 8 * w | x86_low(w, a)), by = x86_signed(w, b), q;
    if (by == 0) __builtin_trap();
    q = by == -1 ? (x86_i128)-(x86_u128)whole : whole / by;
    if (q != x86_signed(w, (x86_u64)q)) __builtin_trap();
    return x86_low(w, (x86_u64)q);
}
X86_FN x86_u64 x86_idiv_rest(int w, x86_u64 high, x86_u64 a, x86_u64 b) {
    return x86_low(w, a - x86_idiv(w, high, a, b) * b);
}

X86_FN x86_u64 x86_bswap(int w, x86_u64 a) { return __builtin_bswap64(a) >> (64 - 8 * w); }
X86_FN x86_u64 x86_popcnt(int w, x86_u64 a) { return __builtin_popcountll(x86_low(w, a)); }
X86_FN x86_u64 x86_bsf(int w, x86_u64 a) { return __builtin_ctzll(x86_low(w, a)); }
X86_FN x86_u64 x86_bsr(int w, x86_u64 a) { return 63 - __builtin_clzll(x86_low(w, a)); }
X86_FN x86_u64 x86_tzcnt(int w, x86_u64 a) { return x86_low(w, a) ? x86_bsf(w, a) : 8 * (x86_u64)w; }
X86_FN x86_u64 x86_lzcnt(int w, x86_u64 a) { return x86_low(w, a) ? 8 * w - 1 - x86_bsr(w, a) : 8 * (x86_u64)w; }
X86_FN x86_u64 x86_bit(int w, x86_u64 n) { return (x86_u64)1 << (n & (8 * w - 1)); }
X86_FN x86_u64 x86_bit_word(int w, x86_u64 p, x86_u64 n) { return p + (x86_u64)(x86_signed(w, n) >> 3 & -w); }
X86_FN x86_u64 x86_any(int w, x86_u64 a, x86_u64 mask) { return x86_and(w, a, mask) != 0; }
X86_FN x86_u64 x86_crc32(int w, x86_u64 sum, x86_u64 a) {
    int i;
    for (sum = (x86_u32)sum ^ x86_low(w, a), i = 0; i < 8 * w; i++) sum = sum >> 1 ^ (0x82f63b78 & -(sum & 1));
    return sum;
}
