#include <stddef.h>
#include <stdint.h>

uint64_t checksum(const uint64_t *words, size_t fours);
void blend(uint8_t *to, const uint8_t a[], const uint8_t *, size_t bytes, int weight);
size_t count_byte(const void *text, size_t bytes, int byte);
unsigned sad(const uint8_t *a, const uint8_t *b, size_t bytes);
long nine(long a, int b, short c, signed char d, long e, long f, long g, unsigned h, const long *i);
double flip(float ignored, double x);
char hex_digit(unsigned n);
long next_ticket(void);
long twice_plus(long x);
typedef char letter;
int char_plus(char c);
int letter_plus(letter c);
int two_plus(char c);
long twice(long x); /* in C */
long to_alias(long x);
long before_middle(register long x) __attribute__((const, visibility("default")));
long with_middle(long x);
__attribute__((__pure__)) long after_middle(long x);
long replaced(void); /* also in C */
typedef _Bool truth;
truth is_one(long x);
