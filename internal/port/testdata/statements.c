/* Statements as people write them: every kind of constraint, operands of many types, and each idiom. */
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>

#define LOCK "lock; "
#define SWAP(x) __asm__("bswap %0" : "+r"(x))
#define MULADD(hi, lo, a, b) \
  __asm__("mulq %3\n\t"      \
          "addq %%rax, %0"   \
          : "+&r"(lo), "=&d"(hi), "+a"(a) : "rm"(b) : "cc")
#define SHOW(x) printf("%d: %llx\n", __COUNTER__, (unsigned long long)(x))

static uint64_t counter, guarded, flagged;
static uint32_t swapped, lock;
static uint16_t narrow;
static _Alignas(64) unsigned char unaligned[32]; /* three counters, at 6, 13 and 21 */

static void acquire(void) {
  __asm__ __volatile__("1: movl $1, %%eax\n"
                       "   xchgl %%eax, %0\n"
                       "   testl %%eax, %%eax\n"
                       "   jz 3f\n"
                       "2: pause  # wait without writing\n"
                       "   cmpl $0, %0\n"
                       "   jne 2b\n"
                       "   jmp 1b\n"
                       "3:" : "+m"(lock) : : "eax", "memory", "cc");
}

static void *count(void *unused) {
  for (int i = 0; i < 50000; i++) {
    uint16_t one = 1;
    uint32_t seen, zero = 0;
    _Bool done;
    asm volatile(LOCK "addq %1, %0" : "+m"(counter) : "er"(3L));
    asm volatile(LOCK "xadd %0, %1" : "+r"(one), "+m"(narrow));
    asm volatile(LOCK "negq %0" : "+m"(flagged));
    asm volatile("movl %1, %0" : "=r"(seen) : "m"(swapped));
    do asm volatile(LOCK "cmpxchg %[new], %[at]" : "=@ccz"(done), [at] "+m"(swapped), "+a"(seen) : [new] "r"(seen + 1) : "memory");
    while (!done);
    if (i % 16) continue;
    asm volatile(LOCK "incl 6(%0); " LOCK "subq $2, 13(%0); " LOCK "negw 21(%0)" : : "r"(unaligned) : "memory");
    acquire();
    guarded++;
    if (i % 32) asm volatile("movl $0, %0" : "=m"(lock) : : "memory");
    else asm volatile("xchgl %1, %0" : "+m"(lock), "+r"(zero) : : "memory");
  }
  return unused;
}

static uint64_t sum(const uint64_t *p, uint64_t n, uint64_t total) {
  asm("clc\n"
      "0: adcq (%[p]), %[total]\n"
      "   adcq 8(%[p]), %[total]\n"
      "   leaq 16(%[p]), %[p]\n"
      "   decq %[n]\n"
      "   jnz 0b\n"
      "   adcq $0, %[total]" : [total] "+r"(total), [p] "+r"(p), [n] "+r"(n) : : "memory");
  return total;
}

static int is_set(uint64_t *word, long bit) {
  asm goto("btq %1, %0; jc %l[yes]" : : "m"(*word), "r"(bit) : "cc" : yes);
  return 0;
yes:
  return 1;
}

int main(void) {
  static const uint64_t edges[] = {0, 1, 0x80, 0xffff, 0x80000000, 0x123456789abcdef0, ~0ul - 1, ~0ul};
  for (unsigned k = 0; k < 8 * 8 * 8; k++) {
    uint64_t a = edges[k % 8], b = edges[k / 8 % 8], c = edges[k / 64], r, high, cells[4] = {a, b, c, a}, *p = cells;
    uint32_t word = a;
    uint16_t half = a;
    signed char byte = b;
    double real;
    SHOW(sum(cells, 2, b));
    asm("addq %1, %0; adcq %2, %0; adcq $0, %0" : "=&r"(r) : "r"(b), "g"(c), "0"(a)); SHOW(r);
    /* These only look like checksums: a carry comes in, or the sum is read on the way. */
    asm("stc; adcq %1, %0; adcq $0, %0" : "=&r"(r) : "r"(b), "0"(a)); SHOW(r);
    asm("addq %2, %0; adcq %3, %0; movq %0, %1; adcq %2, %0; adcq $0, %0" : "=&r"(r), "=&r"(high) : "r"(b), "r"(c), "0"(a)); SHOW(r ^ high);
    SWAP(word); SHOW(word);
    SWAP(*p++); SHOW(cells[0] + (p - cells));
    asm("bswapq %0; bswapl %k1; rolw $8, %w2" : "+r"(a), "+r"(word), "+r"(half)); SHOW(a + word + half);
    asm("rolq $13, %0; rorq %%cl, %0" : "+r"(a) : "c"(byte)); SHOW(a);
    asm("add%z0 %2, %0; sar %1, %0" : "+q"(byte) : "I"(3), "n"(-2)); SHOW(byte);
    asm("popcntq %1, %0; popcntl %k0, %k0" : "=r"(r) : "rm"(b)); SHOW(r);
    asm("bsfq %2, %0; bsrl %k2, %k1" : "=&r"(r), "=r"(word) : "r"(b | 256)); SHOW(r + word);
    asm("bsrq %2, %0; bsfl %k2, %k1" : "=&r"(r), "=r"(word) : "r"(b | 256)); SHOW(r + word);
    r = c; MULADD(high, r, a, b); SHOW(high ^ r);
    asm("xorl %%edx, %%edx; divq %3" : "=a"(r), "=&d"(high) : "0"(c), "r"(b | 1)); SHOW(r ^ high);
    asm("div %4" : "=a"(r), "=d"(high) : "0"(c), "1"(b >> 1), "r"(b | 1ul << 63)); SHOW(r ^ high);
    asm("movq %H1, %0; addq %c2(%3), %0; addq 8+%1, %0" : "=&r"(r) : "o"(cells), "i"(16), "r"(cells)); SHOW(r);
    asm("{andq %1, %0|and %0, %1}" : "+r"(c) : "e"(-256)); SHOW(c);
    asm("movq %1, %0" : "=x"(real) : "D"(0x4000000000000000)); SHOW(real);
    asm("movq %1, %%xmm0; movq %2, %%xmm1; psrlw $8, %%xmm0; psrlw $9, %%xmm1; packuswb %%xmm1, %%xmm0;"
        "pshufd $8, %%xmm0, %%xmm0; movq %%xmm0, %0" : "=r"(r) : "r"(b), "r"(c) : "xmm0", "xmm1"); SHOW(r);
    asm("movb %h1, %0" : "=Q"(byte) : "b"(half)); SHOW(byte);
    asm("leal 1(%q1,%q1,2), %0" : "=S"(word) : "r"(b)); SHOW(word);
    asm volatile(LOCK "orq %1, %0" : "+m"(cells[1]) : "r"(c)); SHOW(cells[1]);
    asm volatile(LOCK "andq %2, %0; setz %1" : "+m"(cells[1]), "=qm"(byte) : "r"(c)); SHOW(cells[1] + byte);
    asm volatile(LOCK "subq $1, %0;" LOCK "xorq %1, %0" : "+m"(cells[2]) : "r"(a)); SHOW(cells[2]);
    _Alignas(16) uint64_t pair[2] = {b, c};
    r = b, high = edges[k % 8];
    asm volatile(LOCK "cmpxchg16b %0" : "+m"(pair), "+a"(r), "+d"(high), "=@ccz"(byte) : "b"(a), "c"(~a)); SHOW(pair[0] - pair[1] + r * 3 + high + byte);
    r = c, high = c >> 32;
    asm volatile(LOCK "cmpxchg8b %0" : "+m"(pair[1]), "+a"(r), "+d"(high), "=@ccz"(byte) : "b"(a), "c"(b)); SHOW(pair[1] + r * 3 + high + byte);
    asm volatile("prefetcht0 %0; prefetchw (%1)" : : "m"(cells[0]), "r"(p));
    asm volatile("mfence" ::: "memory");
    asm volatile("lock; addl $0, -4(%%rsp)" ::: "memory", "cc");
    asm volatile("" ::: "memory");
    asm volatile(".byte 0xf3, 0x90");
    asm volatile("xchgq %1, %0" : "=m"(cells[3]) : "r"(c * 3 + k) : "memory"); SHOW(cells[3]);
    if (k > 9999) asm volatile(" ud2");
    r = a;
    asm("cmp %1, %0; cmovg %1, %0" : "+r"(r) : "r"(b)); SHOW(r);
    SHOW(is_set(&b, k % 64));
  }
  pthread_t threads[4];
  for (int i = 0; i < 4; i++) pthread_create(&threads[i], NULL, count, NULL);
  for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
  SHOW(counter); SHOW(narrow); SHOW(swapped); SHOW(guarded); SHOW(flagged);
  for (int i = 0; i < 32; i++) SHOW(unaligned[i]);
  return counter != 4 * 50000 * 3 || swapped != 4 * 50000 || guarded != 4 * 3125;
}
