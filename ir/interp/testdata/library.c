/* Calls the library on pseudo-random strings, and prints all that it gives. */
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static unsigned state = 1;

static unsigned below(unsigned n) {
  state = state * 1103515245u + 12345u;
  return (state >> 16) % n;
}

static char *word(char *s) {
  unsigned n = below(7);
  for (unsigned i = 0; i < n; i++)
    s[i] = "ab -17\351"[below(7)];
  s[n] = 0;
  return s;
}

static long at(const char *found, const char *s) { return found ? found - s : -1; }

static int sign(int n) { return (n > 0) - (n < 0); }

static void search(const char *s, const char *t, size_t n, int c) {
  printf("%zu %zu %zu %zu ", strlen(s), strnlen(s, n), strspn(s, t), strcspn(s, t));
  printf("%d %d %d ", sign(strcmp(s, t)), sign(strncmp(s, t, n)), sign(memcmp(s, t, n)));
  printf("%ld %ld %ld ", at(strchr(s, c), s), at(strrchr(s, c), s), at(memchr(s, c, n), s));
  printf("%ld %ld %d %ld\n", at(strstr(s, t), s), at(strpbrk(s, t), s), atoi(s), atol(t));
}

static void build(const char *s, const char *t, size_t n) {
  char b[40];
  memset(b, '.', sizeof b);
  strncat(strcat(strcpy(b, s), t), s, n);
  strncpy(b + 20, t, n);
  memmove(b + 1, b, n);
  memcpy(b + 30, s, n);
  for (int i = 0; i < 40; i++)
    putchar(b[i] ? b[i] : '0');
  int length = snprintf(b, n, "%s|%-4.2s|%+d", s, t, (int)n);
  fprintf(stderr, "%d %.*s\n", length, (int)n, b);
  length = sprintf(b, "%#x %5.1f %c", state, state / 7e8, 'a' + (int)n);
  length += puts(b);
  fputs(s, stdout);
  fputc('0' + length % 10, stderr);
}

static void allocate(const char *s, size_t n) {
  char *copy = realloc(strdup(s), 20);
  int *zeros = calloc(n + 1, sizeof *zeros);
  void *aligned;
  int refused = posix_memalign(&aligned, 4 << n % 3, 8);
  printf("%s %d %d\n", strcat(copy, "!"), zeros[n], refused);
  free(copy);
  free(zeros);
  free(refused ? NULL : aligned);
}

int main(void) {
  char s[8] = {0}, t[8] = {0};
  for (int round = 0; round < 300; round++) {
    word(s);
    word(t);
    size_t n = below(8);
    search(s, t, n, "ab\351"[below(4)]);
    build(s, t, n);
    allocate(s, n);
    errno = 0;
    double y = log((double)n - 2);
    printf("%d %.12g %.5f\n", errno, fabs(y), powf(n, 0.5f));
  }
  void *vast = malloc((size_t)-state - 1 | 1ul << 62);
  printf("%d %d", vast == NULL, errno);
  exit(259);
}
