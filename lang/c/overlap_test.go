package c_test

import (
	"fmt"
	"io/fs"
	"regexp"
	"strings"
	"testing"

	"transcheck/trans/std"
)

func TestACopyOfAStandardRuleIsTreatedAsTheRuleIs(t *testing.T) {
	const text = `void f(int n, int *p, int *q, int *out) {
  int k = q[2] * 3;
  out[1] = q[2] * 3 + k;
  for (int i = 0; i < n; i++) {
    p[i] = q[i];
    out[i] = 2;
  }
  while (p[0] < q[0]) p[0]++;
}
`
	for rule, wantGuard := range map[string]bool{
		"cse": false, "unroll": false, "peel": false, "strip_mine": false, "rotate": false,
		"reverse": true, "distribute": true,
	} {
		own, err := fs.ReadFile(std.Files, rule+".trans")
		if err != nil {
			t.Fatal(err)
		}
		standard, copied := outcome(t, text, rule, nil), outcome(t, text, "own", map[string]string{"own": string(own)})
		if copied != standard || !strings.Contains(copied, "void f") || strings.Contains(copied, "RANGES_APART") != wantGuard {
			t.Errorf("%s gives\n%s\nand its copy\n%s", rule, standard, copied)
		}
	}
}

// Each of these rules is right where a and b are apart, and wrong where they overlap.
var carelessRules = []struct{ name, body, rule string }{
	{"unequal_names", "a[1] = 5; b[0] = 6;", `rule r(n, m: node, x, y: var, i, j, u, v: const)
  n: x[i] := u => y[j] := v
  m: y[j] := v => x[i] := u
  if AX node(m) and x != y`},
	{"unequal_subscripts", "a[1] = 5; b[0] = 6;", `rule r(n, m: node, x, y: var, i, j, u, v: const)
  n: x[i] := u => y[j] := v
  m: y[j] := v => x[i] := u
  if AX node(m) and i != j`},
	{"other_store_allowed", "int t = a[1]; b[0] = 9; b[5] = a[1] + t;", `rule r(n: node, x, z: var, i: const)
  in n: x[i] => z
  if stmt(z := x[i]) followed by (trans(x[i]) or stmt(_[0] := _))`},
	{"negated_def", "g = 3; b[0] = 9; a[5] = g;", `rule r(n: node, y: var, c: const)
  in n: y => c
  if stmt(y := c) followed by not def(y)`},
	{"asks_the_wrong_way", "int t = a[1]; b[0] = 9; int u = a[1]; b[5] = u + t;", `rule r(n: node, x, z: var, e: expr)
  n: x := e => x := z
  if (stmt(z := e) followed by not may_def(z)) and EX live(x) and EY not trans(e)`},
	{"reverse_by_operands", "for (int i = 0; i <= 7; i++) b[i] = a[i];", `rule r(init, test, next: node, i: var, lo, hi: expr)
  init: i := lo => i := hi
  test: if i <= hi => if i >= lo
  in next: i + 1 => i - 1
  if counted(init, test, next, i)`},
	{"removed_store", "a[1] = 5; b[4] = b[0]; a[1] = 6;", `rule r(n: node, x: var, i, v: const)
  n: x[i] := v => skip
  if EX EF stmt(x[i] := _)`},
	{"swapped_statements", "a[1] = 5; b[0] = 6;", `rule r(n: node, s, t: stmt)
  n: s; t => t; s
  if stmt(_[1] := _)`},
	{"reverse", copyLoop, `rule r(n: node, i: var, lo, hi: expr, body: block)
  n: for i := lo to hi { body } => for i := hi downto lo { body }`},
	{"reverse_by_substitution", copyLoop, `rule r(n: node, i: var, lo, hi: expr, body: block)
  n: for i := lo to hi { body } => for i := lo to hi { body[i -> lo + hi - i] }`},
	{"even_then_odd", copyLoop, `rule r(n: node, i: var, lo, hi: expr, body: block)
  n: for i := lo to hi { body } => for i := lo to hi step 2 { body }; for i := lo + 1 to hi step 2 { body }`},
	{"reverse_when_long", copyLoop, `rule r(n: node, i: var, lo, hi: expr, body: block)
  n: for i := lo to hi { body } => if hi - lo > 5 { for i := hi downto lo { body } } else { for i := lo to hi { body } }`},
	{"reverse_from_zero", copyLoop, `rule r(n: node, i: var, lo, hi: expr, body: block)
  n: for i := lo to hi { body } => if lo < 1 { for i := hi downto lo { body } } else { for i := lo to hi { body } }`},
	{"reverse_by_nodes", "for (int i = 0; i <= 7; i++) b[i] = a[i];", `rule r(init, test, next: node, i: var, lo, hi: expr)
  init: i := lo => i := hi
  test: if i <= hi => if i >= lo
  next: i := i + 1 => i := i - 1
  if counted(init, test, next, i)`},
}

const copyLoop = "for (int i = 0; i < n; i++) b[i] = a[i];"

// overlapHelper returns the definitions that a rewritten file has been given for its guards, which may be none.
func overlapHelper(text string) string {
	return regexp.MustCompile(`(?s)#define RANGES_APART.*?\n\n`).FindString(text)
}

func TestRulesThatOverlookOverlapAreGuarded(t *testing.T) {
	text := "#include <stdio.h>\n#include <string.h>\nint g;\n"
	main := `typedef void kernel(int, int *, int *);
static void run(kernel *f, int *out, int distance) {
  for (int i = 0; i < 32; i++) out[i] = i + 10;
  f(8, out, distance < 0 ? &g : out + distance);
}
static void compare(const char *name, kernel *old, kernel *now, int global) {
  int distances[] = {16, global ? -1 : 1}, want[32], got[32];
  for (int k = 0; k < 2; k++) {
    run(old, want, distances[k]);
    run(now, got, distances[k]);
    if (memcmp(want, got, sizeof want)) printf("%s differs at distance %d\n", name, distances[k]);
  }
}
int main(void) {
`
	for _, c := range carelessRules {
		old := "void f(int n, int *a, int *b) {\n  " + strings.ReplaceAll(c.body, "; b[", ";\n  b[") + "\n}\n"
		made := outcome(t, "int g;\n"+old, "own", map[string]string{"own": c.rule})
		_, now, ok := strings.Cut(made, "void f(")
		if !ok {
			t.Errorf("%s rewrites nothing: %s", c.name, made)
			continue
		}
		text += strings.Replace(old, "f(", c.name+"_old(", 1) + overlapHelper(made) + "void " + c.name + "(" + now
		main += fmt.Sprintf("  compare(%q, %[1]s_old, %[1]s, %d);\n", c.name, strings.Count(c.body, "g = "))
	}
	if out := compileAndRun(t, text+main+"}\n"); out != "" {
		t.Errorf("%s\n%s", out, text)
	}
}
