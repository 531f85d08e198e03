package transcheck_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
)

// A generated program is cPrologue, the body of f, and cEpilogue. It has no undefined behaviour: every value that is
// stored is reduced first, and every subscript is within its array however main lets the pointers overlap.
const cPrologue = `#include <stdio.h>
#include <string.h>
struct inner { short low; unsigned char bytes[4]; };
struct record { int count; struct inner in; int row[8]; int *link; };
int table[12] = {5, -3, 8, 1, 0, 7, -9, 2, 4, 6};
unsigned total = 7;
struct record shared = {2, {-4, {1, 200}}, {3, 1, 4, 1, 5}, &table[3]};
static const int weights[4] = {2, 3, 5, 7};
static int calls;
static int bump(int *at, int by) { calls++; *at = (*at + by) % 100; return calls % 7; }
int f(int n, int *p, int *q, struct record *r) {
  int t = n, k = 1;
  struct record copy = *r;
`

const cEpilogue = `  return t + k + copy.count;
}
static void show(const int *values, int n) {
  for (int i = 0; i < n; i++)
    printf("%d ", values[i]);
}
static void trial(int n, int *p, int *q, struct record *r) {
  printf("%d: ", f(n, p, q, r));
  show(p - 1, 7), show(q - 1, 7), show(r->row, 8), show(table, 12), show(shared.row, 8);
  printf("%d %d %d %d ", r->count, r->in.low, shared.count, shared.in.low);
  for (int i = 0; i < 4; i++)
    printf("%d %d ", r->in.bytes[i], shared.in.bytes[i]);
  printf("%u %d %d\n", total, calls, *r->link);
}
int main(void) {
  int a[10] = {1, 2, 3, 4, 5, 6, 7, 8, 9}, b[8] = {9, -8, 7, -6, 5, -4, 3};
  struct record own = {1, {2, {3}}, {4, 5, 6, 7}, &a[2]};
  trial(4, a + 1, b + 1, &own);
  trial(4, a + 1, a + 2, &own);
  trial(3, a + 3, a + 1, &shared);
  trial(4, table + 2, table + 2, &own);
  trial(2, own.row + 1, b + 2, &own);
  trial(0, b + 1, shared.row + 2, &shared);
  return 0;
}
`

// A cGenerator writes the body of f.
type cGenerator struct {
	*rand.Rand
	inLoop bool
}

func (g *cGenerator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

// subscript is from 0 to 3.
func (g *cGenerator) subscript() string {
	if g.inLoop && g.IntN(4) > 0 {
		return "i"
	}
	return g.pick("0", "1", "2", "3")
}

func (g *cGenerator) intPlace() string {
	near := g.subscript() + g.pick("", "", " + 1", " - 1")
	return g.pick("p["+near+"]", "q["+near+"]", "*(p + "+near+")", "*q", "table["+g.subscript()+" + 2]",
		"r->row["+g.subscript()+"]", "shared.row["+g.subscript()+"]", "r->count", "*r->link", "copy.count", "t", "k")
}

func (g *cGenerator) place() string {
	if g.IntN(5) > 0 {
		return g.intPlace()
	}
	return g.pick("r->in.low", "shared.in.bytes["+g.subscript()+"]", "r->in.bytes["+g.subscript()+"]")
}

func (g *cGenerator) value(depth int) string {
	if depth == 0 {
		return g.pick(g.place(), g.place(), g.place(), fmt.Sprint(1+g.IntN(9)), "weights["+g.subscript()+"]", "n")
	}
	return "(" + g.value(depth-1) + g.pick(" + ", " + ", " - ", " * ", " < ", " & ") + g.value(g.IntN(depth)) + ")"
}

func (g *cGenerator) statement() string {
	switch roll := g.IntN(12); {
	case roll < 3 && !g.inLoop:
		g.inLoop = true
		defer func() { g.inLoop = false }()
		return "for (int i = 0; i < n; i++) {\n    " + g.assignment() + "\n    " + g.statement() + "\n  }"
	case roll == 3:
		return "if (" + g.value(1) + ") { " + g.assignment() + " } else { " + g.assignment() + " }"
	case roll == 4:
		return "k = bump(&" + g.intPlace() + ", " + g.value(0) + ");"
	case roll == 5:
		return g.pick("copy = *r;", "r->in = copy.in;", "memmove(p, q, 2 * sizeof *p);", "total = total * 31 + t;", "t = 2 * 3;")
	}
	return g.assignment()
}

func (g *cGenerator) assignment() string { return g.place() + " = " + g.value(g.IntN(2)) + " % 100;" }

func (g *cGenerator) body() string {
	var b strings.Builder
	for range 4 + g.IntN(4) {
		b.WriteString("  " + g.statement() + "\n")
	}
	return b.String()
}

// cMutations are slips that a person or an optimiser might make. The last overflows.
var cMutations = [][2]string{
	{`\bp\[`, "q["}, {`\bq\[`, "p["}, {`r->`, "shared."}, {`shared\.`, "r->"}, {`copy\.`, "r->"}, {` \+ `, " - "},
	{` < `, " <= "}, {`\bt\b`, "k"}, {`\bi = 0`, "i = 1"}, {` % 100`, " * 2000000000 % 100"},
}

// mutant returns a body with one slip.
func (g *cGenerator) mutant(body string) string {
	for {
		m := cMutations[g.IntN(len(cMutations))]
		if places := regexp.MustCompile(m[0]).FindAllStringIndex(body, -1); len(places) > 0 {
			at := places[g.IntN(len(places))]
			return body[:at[0]] + m[1] + body[at[1]:]
		}
	}
}
