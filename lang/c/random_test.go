package c_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// prelude is what the random functions use.
const prelude = `#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#define N 6
#define MIN(x, y) ((x) < (y) ? (x) : (y))
#define HALF(x) (0.5 * (x))
#define PICK(c, x, y) ((c) ? (x) : (y))
#define BUMP(v) do { v = (v + 3) % 50; } while (0)
typedef double real;
enum { RED, GREEN = 4 };
static const int three = 3;
struct pair { int first; double second; };
int total = 2;
double grid[12][12];
static int twice(int v) { return v < 0 ? -v : 2 * v; }
static void count(int by) { total = (total + by) % 100; }
`

// signature is that of every random function. Each array has room from -2 to 80.
const signature = "(int n, size_t m, int k, real *a, real *b, int *c)"

// A writer makes a random function without undefined behaviour.
type writer struct {
	*rand.Rand
	strings.Builder
	opaque  bool // it may use what has no model
	affine  bool // it is mostly loops that the loop rules take
	ints    []string
	reals   []string
	indices []string
	depth   int
	labels  int
	inLoop  bool
}

func randomFunction(name string, seed uint64, opaque bool) string {
	w := &writer{
		Rand: rand.New(rand.NewPCG(seed, 1)), opaque: opaque, affine: seed%3 > 0,
		ints: []string{"p", "q", "w", "u", "byte", "small", "big"}, reals: []string{"x", "y"},
	}
	fmt.Fprintf(w, "long %s%s {\n", name, signature)
	w.line("int i = 0, j = 0, p = k, q = 0;")
	w.line("long w = 5; unsigned u = 7; unsigned char byte = 200; short small = -3; size_t big = m;")
	w.line("real x = 1.5, local[4] = {1, [2] = 0.25};")
	w.line("float y = 0.1f; // in single precision")
	if opaque {
		w.line("struct pair s = {1, 2};")
	}
	for range 2 + w.IntN(3) {
		w.statement()
	}
	w.line("a[0] += x + y + local[1];")
	w.line("return p + q + w + (long)(u %% 999 + big %% 999) + byte + small%s;", w.one("", "", " + i + j"))
	return w.String() + "}\n"
}

func (w *writer) one(choices ...string) string { return choices[w.IntN(len(choices))] }

func (w *writer) line(format string, args ...any) {
	fmt.Fprintf(w, strings.Repeat("  ", w.depth+1)+format+"\n", args...)
}

func (w *writer) subscript() string {
	if len(w.indices) == 0 {
		return w.one("0", "1", "n")
	}
	i, j := w.one(w.indices...), w.one(w.indices...)
	return w.one(i, i, i, i+" + 1", i+" + 2", i+" * n + "+j, i+" + "+j, "2 * "+i, "N + 1 - "+i)
}

func (w *writer) element() string {
	if len(w.indices) > 0 && w.IntN(3) == 0 {
		return fmt.Sprintf("grid[%s][%s%s]", w.one(w.indices...), w.one(w.indices...), w.one("", "", " + 1"))
	}
	return fmt.Sprintf(w.one("a[%s]", "a[%s]", "b[%s]", "b[%s]", "*(b + (%s))"), w.subscript())
}

// integer returns an expression whose value lies well within an int, or is unsigned.
func (w *writer) integer(depth int) string {
	if depth == 0 {
		leaves := slices.Concat(w.ints, w.indices, []string{"n", "k", "1", "2", "-7", "GREEN", "three", "total",
			"c[" + w.subscript() + "]"})
		return w.one(leaves...)
	}
	x, y := w.integer(depth-1), w.integer(w.IntN(depth))
	return fmt.Sprintf(w.one("%s + %s", "%s - %s", "(%s) %% 90 * ((%s) %% 90)", "(%s) / (((%s) & 7) + 1)",
		"((%s) ^ (%s))",
		"MIN(%s, %s)", "((%s) < (%s))", "((%s) >> ((%s) & 3))", "(((%s) & 15) << ((%s) & 7))", "(~(%s) | -(%s))",
		"PICK(%s, %s, 3)", "(signed char)(%s + %s)", "twice((%s + %s) %% 50)", "((%s) && !(%s))", "abs((int)((%s - %s) %% 99))"), x, y)
}

func (w *writer) real(depth int) string {
	if depth == 0 {
		return w.one(w.element(), w.element(), w.element(), w.one(w.reals...), "0.75", "local[2]",
			"(real)("+w.integer(0)+" % 9)")
	}
	x, y := w.real(depth-1), w.real(w.IntN(depth))
	return fmt.Sprintf(w.one("HALF(%s + %s)", "%s - 0.25 * %s", "%s / (1 + fabs(%s))", "MIN(%s, %s)", "fmax(%s, %s)",
		"(%s > 1 ? %s : 0.5)", "sqrt(fabs(%s + %s))"), x, y)
}

func (w *writer) condition() string {
	return w.one(w.integer(1)+" > "+w.integer(0), w.real(0)+" < "+w.real(0), "k > 2", "k", "N > 3", "p == 1 || n < 3")
}

func (w *writer) body(head string, inside func()) {
	w.line("%s {%s", head, w.one("", "", " /* opens */"))
	ints, reals := w.ints, w.reals
	w.depth++
	for range 1 + w.IntN(2) {
		w.statement()
	}
	inside()
	w.depth--
	w.ints, w.reals = ints, reals
}

func (w *writer) loop() {
	indices, inLoop := w.indices, w.inLoop
	defer func() { w.indices, w.inLoop = indices, inLoop }()
	index, low, high := []string{"i", "j", "l"}[len(indices)], w.one("0", "0", "1"), w.one("n", "n", "N", "n - 1")
	if len(indices) > 0 && w.IntN(4) == 0 {
		high = "(int)" + indices[0]
	}
	kind := w.one("int ", "int ", "long ", "")
	if index == "l" {
		kind = "int "
	}
	head := fmt.Sprintf(w.one("for (%[1]s%[2]s = %[3]s; %[2]s < %[4]s; %[2]s++)",
		"for (%[1]s%[2]s = %[3]s; %[2]s < %[4]s; ++%[2]s)",
		"for (%[1]s%[2]s = %[3]s; %[2]s <= %[4]s; %[2]s += 2)", "for (%[1]s%[2]s = %[4]s; %[2]s >= %[3]s; %[2]s--)",
		"for (size_t %[2]s = %[3]s; %[2]s < m; %[2]s++)", "for (size_t %[2]s = m; %[2]s-- > 0;)",
		"for (unsigned %[2]s = N; %[2]s > 0; %[2]s--)"), kind, index, low, high)
	w.indices, w.inLoop = append(slices.Clip(indices), index), true
	switch shape := w.IntN(8); {
	case shape < 3 && len(w.indices) < 3:
		w.line("%s", head)
		w.depth++
		w.loop()
		w.depth--
	case shape == 3 && index != "l" && !strings.Contains(high, "(int)"):
		w.line("{ %s = %s;", index, low)
		w.body("while ("+index+" < "+high+")", func() { w.line("%s++;", index) })
		w.line("} }")
	default:
		w.body(head, func() {})
		w.line("}")
	}
}

func (w *writer) statement() {
	if w.IntN(8) == 0 {
		w.line("/* note %d */", w.IntN(1000))
	}
	switch choice := w.IntN(12); {
	case choice < 4 && len(w.indices) < 3 && w.depth < 4 || w.affine && w.depth == 0:
		w.loop()
	case choice < 6 || w.affine && choice < 11:
		w.line("%s %s %s;%s", w.element(), w.one("=", "=", "+=", "*= 0.25 *"), w.real(w.IntN(3)),
			w.one("", "", " // beside"))
	case choice < 9 || w.depth > 3:
		w.simple()
	default:
		w.nested()
	}
}

func (w *writer) simple() {
	v, name := w.one(w.ints...), fmt.Sprint("t", w.depth, "_", len(w.ints)+len(w.reals))
	switch w.IntN(11) {
	case 0, 1:
		w.line("%s = (%s) %% 1000;", v, w.integer(w.IntN(3)))
	case 2:
		w.line("%s;", w.one(v+"++", "--"+v, v+" /= 2", "BUMP("+v+")", "u *= 2654435761u", "byte += 77", v+" = 0",
			"p = q = 4"))
	case 3:
		w.line("%s = %s;", w.one("x", "y", "local[1]"), w.real(2))
	case 4:
		w.line("c[%s] = (%s) %% 100;", w.subscript(), w.integer(1))
	case 5:
		w.line("%s %s = (%s) %% 100;", w.one("int", "long", "unsigned"), name, w.integer(1))
		w.ints = append(slices.Clip(w.ints), name)
	case 6:
		w.line("const real %s = %s;", name, w.real(1))
		w.reals = append(slices.Clip(w.reals), name)
	case 7:
		w.line("%s", w.one("count(k);", "q = p++ % 7 + k;", "k > 1 && (q += 2);", "w = (long)k * n + p % 5;"))
	case 8:
		w.line("if (%s) %s", w.condition(), w.one("q++;", "return p;", "p = k * n;"))
	case 9:
		if w.inLoop {
			w.line("if (%s) break;", w.condition())
		}
	default:
		if w.opaque {
			w.line("%s", w.one(`printf("%d %ld\n", p, (long)`+w.integer(0)+`);`, "s.first += p % 3;", "q = s.first % 50;",
				"{ int *at = &q; *at += 1; }", "if (s.second > k) p = 1;"))
		}
	}
}

func (w *writer) nested() {
	switch w.IntN(6) {
	case 0:
		w.line("switch ((%s) & 3) {", w.integer(1))
		w.line("case 0: q = 3; /* falls through */")
		w.body("case 1:", func() { w.line("break;") })
		w.line("}")
		w.line("default: x = %s;", w.real(1))
		w.line("}")
	case 1:
		w.labels++
		label := fmt.Sprint("skip", w.labels)
		w.line("if (%s) goto %s;", w.condition(), label)
		w.body("", func() {})
		w.line("}")
		w.line("%s:;", label)
	case 2:
		w.line("for (int once = 0; once < 2; once++) {")
		w.body("  if ("+w.condition()+") continue;\n", func() {})
		w.line("} }")
	case 3:
		w.line("{ int left = 2;")
		w.body("do", func() {})
		w.line("} while (--left > 0); }")
	default:
		w.body("if ("+w.condition()+")", func() {})
		if w.IntN(2) == 0 {
			w.body("} else", func() {})
		}
		w.line("}")
	}
}
