/* Still sums each prefix afresh. */
void prefix_sums(int n, const unsigned a[restrict n], unsigned sums[restrict n]) {
  for (int i = 0; i < n; i++) {
    unsigned total = a[i];
    for (int j = 0; j < i; j++)
      total += a[j];
    sums[i] = total;
  }
}
