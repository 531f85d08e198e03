/* With no arguments, prints what each function gives. With ROUTINE COUNT, runs one over 16 KB so many times. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "functions.h"

enum { WORDS = 2048, BYTES = 8 * WORDS };
static uint64_t a[WORDS], b[WORDS], out[WORDS];

long twice(long x) { return 2 * x; }
long replaced(void) { return 9; }
long far_alias(long x);

static uint64_t run(const char *routine, size_t bytes, int k) {
  if (!strcmp(routine, "checksum")) return checksum(a, bytes / 32);
  if (!strcmp(routine, "count_byte")) return count_byte(a, bytes, k);
  if (!strcmp(routine, "sad")) return sad((uint8_t *)a, (uint8_t *)b, bytes);
  blend((uint8_t *)out, (uint8_t *)a, (uint8_t *)b, bytes, k);
  return out[bytes / 8 - 1];
}

int main(int argc, char **argv) {
  for (uint64_t i = 0, seed = 1; i < WORDS; i++) {
    seed = seed * 6364136223846793005 + 1442695040888963407;
    a[i] = i < 8 ? ~0ul : seed ^ seed >> 32, b[i] = seed * seed >> 3;
  }
  for (long i = argc == 3 ? atol(argv[2]) : 0; i > 0; i--) run(argv[1], BYTES, 77);
  for (int k = 0; k < 256 && argc == 1; k += 5) {
    const char *routines[] = {"checksum", "count_byte", "sad", "blend"};
    long last = k;
    for (int i = 0; i < 4; i++) printf("%lx ", run(routines[i], 32 + 32 * k, k));
    printf("%lx ", nine(a[k], -k, -2 * k, k, b[k], 7, a[k + 1], ~k, &last));
    printf("%d %d %d ", char_plus(k), letter_plus(k), two_plus(k));
    printf("%ld %ld %ld %ld ", to_alias(k), far_alias(k), before_middle(k), after_middle(k));
    printf("%ld %d ", replaced(), is_one(k - 4));
    printf("%g %c %ld %ld\n", flip(1, k - 9.5), hex_digit(k), next_ticket(), twice_plus(k));
  }
}
