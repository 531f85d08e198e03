/* Statements that are easy to get wrong. */
#include <stdio.h>

#define ASM __asm__ __volatile__
#define TWICE(i) for (i = 0; i < 2; i++)
#define SHOW(x) printf("%s: %lx\n", #x, (unsigned long)(x))

#define UNARY(text, x) __asm__(text " %0" : "+r"(x))
#define UNARY_LONG(name, x) UNARY(#name "q", x)
#define NEGATE(x) UNARY_LONG(neg, x)
#define BINARY(name, x, kind, y) __asm__(#name " %1, %0" : "+r"(x) : kind "r"(y))

#define PRODUCT(high, low, a, b) __asm__("mulq %3" : "=a"(low), "=d"(high) : "0"(a), "rm"(b))

#if __SIZEOF_LONG__ == 4
#define ADD "addl"
#define SIZE "k"
#else
#define ADD "addq"
#define SIZE "q"
#endif
#define STEP "incl"
#ifndef DEFAULT
#define DEFAULT "notl"
#endif

struct fields { unsigned low : 20, high : 12; };
struct __attribute__((packed)) packet { char kind; unsigned length; };

int main(void) {
  unsigned long cell = 0, x = 100, *p = &cell;
  unsigned u = 8;
  register unsigned kept = 1;
  struct fields fields[2] = {{1, 2}, {0xffff0, 4}}, *f = fields;
  struct packet packet = {1, 0x01020304};
  int i;

  /* An address and its own register are not the same operand. */
  __asm__("xorq %1, (%1)" : "+m"(cell) : "r"(p));
  SHOW(cell == (unsigned long)p);

  /* A constant that may be an immediate is extended by its sign. */
  __asm__("addq %1, %0" : "+r"(x) : "er"(-1));
  SHOW(x);
  __asm__("andq %1, %0" : "+r"(x) : "g"(~7));
  SHOW(x);
  __asm__("addq %q1, %0" : "+r"(x) : "ir"(-2));
  SHOW(x);

  /* Outside braces a bar is itself. */
  __asm__("orl $1|2, %0  # a | b\n {incl %0|inc %0}\n incl %0" : "+r"(u));
  SHOW(u);

  TWICE(i) __asm__("incl %0" : "+r"(u));
  TWICE(i) __asm__ volatile("pause");
  ASM("shll $4, %0" : "+r"(u));
  SHOW(u);

  /* Parameters make these templates and constraints. */
  UNARY("notl", u);
  UNARY_LONG(bswap, x);
  NEGATE(x);
  BINARY(addq, x, "e", -9);
  BINARY(xorl, u, , 77);
  SHOW(u); SHOW(x);

  /* These have no address. */
  __asm__("addl $3, %0" : "+r"((++f)->low));
  __asm__("bswap %0" : "+r"(packet.length));
  __asm__("incl %0" : "+r"((kept)));
  SHOW(fields[1].low); SHOW(fields[1].high); SHOW(f - fields); SHOW(packet.length); SHOW(kept);

  /* A macro's output may be a register variable, a bit-field, or a place that has an effect or that another output moves. */
  register unsigned long high, low;
  register struct fields held = {5, 6};
  unsigned long words[3] = {1, 2, 3}, *at = words;
  PRODUCT(high, low, -1UL, 7UL);
  UNARY("incl", held.low);
  __asm__("negl %0" : "+r"(held.low));
  UNARY("negq", *at++);
  PRODUCT(*at, at, (unsigned long)words, 1UL);
  SHOW(high); SHOW(low); SHOW(held.low); SHOW(held.high); SHOW(words[0]); SHOW(words[1]); SHOW(at - words);
  UNARY("incl", f->low);
  UNARY("negl", fields[0].low);
  UNARY("incq", *at++);
  UNARY(DEFAULT, u);
  SHOW(fields[0].low); SHOW(fields[1].low); SHOW(at - words);

  /* These macros have two definitions each. */
  __asm__(ADD " $-1, %" SIZE "0" : "+r"(x));
  __asm__(STEP " %0" : "+r"(u));
#undef STEP
#define STEP "negl"
  UNARY(STEP, u);
  SHOW(x); SHOW(u);
  return 0;
}
