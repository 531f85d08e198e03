/* Tests the bound once for two elements. */
void prefix_sums(int n, const unsigned a[restrict n], unsigned sums[restrict n]) {
  unsigned total = 0;
  int i = 0;
  while (i < n) {
    total += a[i];
    sums[i] = total;
    if (++i == n)
      return;
    total += a[i];
    sums[i] = total;
    i++;
  }
}
