package c_test

import (
	"bufio"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"transcheck/ir"
	"transcheck/ir/interp"
	"transcheck/ir/text"
	"transcheck/lang"
	"transcheck/lang/c"
)

const usualHeaders = `#include <assert.h>
#include <limits.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define P(...) printf("%ld: %s\n", (long)(__VA_ARGS__), #__VA_ARGS__)
`

// lowered reads some C, and checks that its graphs are well typed by reading their text back.
func lowered(t *testing.T, source string) lang.File {
	t.Helper()
	file, err := c.Language.Read(&ir.Source{Name: "test.c", Text: []byte(source)}, lang.Options{})
	if err != nil {
		t.Fatalf("%v\n%s", err, source)
	}
	written := text.Format(file.Program())
	again, err := text.Parse(&ir.Source{Name: "test.ir", Text: written})
	if err != nil {
		t.Fatalf("%v\n%s", err, written)
	}
	if diff := cmp.Diff(string(written), string(text.Format(again))); diff != "" {
		t.Errorf("the graphs read back differently (-first +second):\n%s", diff)
	}
	return file
}

// interpreted returns how main ends, and what it prints.
func interpreted(t *testing.T, source string) (*lang.Run, string) {
	t.Helper()
	file := lowered(t, source)
	in, err := file.Input("main", nil)
	if err != nil {
		t.Fatal(err)
	}
	var printed strings.Builder
	out := bufio.NewWriter(&printed)
	run := file.Run(t.Context(), in, lang.RunOptions{Steps: 1_000_000, Output: out})
	if err := out.Flush(); err != nil {
		t.Fatal(err)
	}
	return run, printed.String()
}

func TestRunPrintsWhatGCCDoes(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/run/meaning.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range archive.Files {
		t.Run(f.Name, func(t *testing.T) {
			source := usualHeaders + string(f.Data)
			run, got := interpreted(t, source)
			if run.Status != interp.OK {
				t.Errorf("line %d: %s", int(run.Line)-strings.Count(usualHeaders, "\n"), run.Cause)
			}
			if diff := cmp.Diff(compileAndRun(t, source, "-std=gnu11", "-fno-sanitize=shift-base"), got); diff != "" {
				t.Errorf("(-gcc +ours):\n%s", diff)
			}
		})
	}
}

// Each body is the same twice but for what stands at the @: first C leaves it undefined, and then it does not.
func TestUndefinedBehaviourIsAFault(t *testing.T) {
	for _, c := range []struct{ body, undefined, defined string }{
		{"int x = @; return x + 1 > 0;", "INT_MAX", "INT_MAX - 1"},
		{"long x = @; x * 2;", "LONG_MAX", "INT_MAX"},
		{"int x = @; (void)-x;", "INT_MIN", "INT_MAX"},
		{"int x = @; return abs(x) > 0;", "INT_MIN", "-INT_MAX"},
		{"return (-2147483647 - 1) % @;", "-1", "1"},
		{"int x = @; long y = x + 1 > 0 ? x + 1L : 0;", "INT_MAX", "0"},
		{"int n = @; for (int i = 0; i < n - 1; i++) {}", "INT_MIN", "INT_MIN + 1"},
		{"for (int i = INT_MAX - 1; i <= @; i++) {}", "INT_MAX", "INT_MAX - 1"},
		{"int k = @; return 1 << k < 0;", "32", "31"},
		{"long k = @; return 1u >> k;", "-1", "0"},
		{"unsigned long k = @; return 1 >> k;", "1ul << 32", "1"},
		{"double x = @; return (int)x > 0;", "2147483648.0", "2147483647.9"},
		{"float x = @; return (unsigned)x;", "-1", "-0.5"},
		{"double x = @; signed char c = x;", "128", "-128.5"},
		{"int x; if (@) x = 1; return x;", "0", "1"},
		{"for (int i = 0; i < @; i++) { int x; if (i == 0) x = 1; P(x); }", "2", "1"},
		{"if (@) goto past; int x = 1; past: return x;", "1", "0"},
		{"for (int i = 0; i < 2; i++) { if (i == @) goto past; int x = 1; past: P(x); }", "1", "2"},
		{"for (int i = 0; i < 2; i++) switch (i) { int x; case 0: x = 1; break; case @: P(x); }", "1", "2"},
		{"int x = @ + 1;", "x", "0"},
		{"int a[2]; a[0] = 1; return a[@];", "1", "0"},
		{"struct { int a, b; } s, t; s.a = 1; t = s; return t.@;", "b", "a"},
		{"return half(@);", "1", "2"},
		{"int y = 0, *p; { int x = 1; p = &@; } return *p;", "x", "y"},
		{"int y = 0, *p; for (;;) { int x[1] = {1}; p = @; break; } return *p;", "x", "&y"},
		{"int y = 0, *p; { p = @; goto out; } out: return *p;", "&(int){1}", "&y"},
		{"int y = 0; { int x = 1; keep(&@); } return *kept;", "x", "y"},
		{"int n = @; int a[n];", "0", "1"},
		{"int a[2] = {0}, *p = a + @;", "3", "2"},
		{"int a[2][2] = {0}; return a[0][@];", "2", "1"},
		{"int x = 0, *p = @; *p;", "0", "&x"},
		{"char text[] = \"a\"; *(char *)@ = 0;", "\"a\"", "text"},
		{"if (@) __builtin_unreachable();", "1", "0"},
	} {
		for fill, want := range map[string]interp.Status{c.undefined: interp.Fault, c.defined: interp.OK} {
			body := strings.Replace(c.body, "@", fill, 1)
			run, _ := interpreted(t, usualHeaders+"int half(int x) { if (x % 2 == 0) return x / 2; }\n"+
				"int *kept; void keep(int *p) { kept = p; }\nint main(void) { "+body+" }\n")
			if run.Status != want {
				t.Errorf("%s ends as %s (%s), not %s", body, run.Status, run.Cause, want)
			}
		}
	}
}

// identities returns those of the unmodelled calls in a program.
func identities(p *ir.Program) (found []string) {
	for _, f := range p.Funcs {
		for n := range f.All() {
			if n.Kind == ir.Call && n.Src.Callee.Identity != "" {
				found = append(found, n.Src.Callee.Identity)
			}
		}
	}
	return found
}

func TestUnmodelledCodeIsKnownByAllThatItNames(t *testing.T) {
	for _, c := range []struct{ source, one, other string }{
		{"volatile @ v; long f(void) { return v; }", "int", "short"},
		{"union u { @ a; int b; }; long f(union u *p) { return p->a; }", "char", "short"},
		{"struct s { int a : @; }; int f(struct s *p) { return p->a; }", "3", "4"},
		{"struct t { @ x; }; union u { struct t *p; }; long f(union u u) { return sizeof *u.p + !u.p; }", "int", "float"},
		{"struct __attribute__((packed)) s { @ c; int a; }; int f(struct s *p) { return p->a; }", "char", "short"},
		{"static union { int a; } u = {@}; int f(void) { return u.a; }", "1", "2"},
		{"static union u { int a; } u = {@}, *p = &u; int f(void) { return p->a; }", "1", "2"},
		{"enum { K = @ }; int f(long double x) { return x * K; }", "1", "2"},
		{"enum { K = @ }; int f(void) { union { int a[3]; } u = {.a[K] = 1}; return 0; }", "1", "2"},
		{"typedef @ T; void f(int x) { __asm__(\"\" : : \"r\"((T)x)); }", "int", "char"},
		{"typedef @ T; int f(int x) { void *l = &&a; goto *l; a: return (T)x; }", "int", "char"},
		{"typedef int __attribute__((may_alias)) any; void f(any *p) { *p = @; }", "1", "2"},
		{"void g(int *), h(int *); void f(void) { int x __attribute__((cleanup(@))) = 0; }", "g", "h"},
		{"__attribute__((weak)) int f(void) { return @; }", "1", "2"},
		{"typedef int v __attribute__((vector_size(@))); void f(v *p) { *p += *p; }", "8", "16"},
		{"int a, b; extern int c __attribute__((alias(\"@\"))); int f(void) { return c; }", "a", "b"},
		{"_Thread_local int g = @; int f(void) { return g; }", "1", "2"},
		{"void *f(long x) { return (void *)(x + @); }", "1", "2"},
	} {
		of := func(fill string) []string {
			return identities(lowered(t, strings.Replace(c.source, "@", fill, 1)).Program())
		}
		if one := of(c.one); len(one) == 0 || !slices.Equal(one, of(c.one)) || slices.Equal(one, of(c.other)) {
			t.Errorf("%s has the identities %q and %q", c.source, one, of(c.other))
		}
	}
}

func TestCaveats(t *testing.T) {
	const before = "int g, h, *p; static int own; int set(void) { return ++g; } int get(void) { return h; } int outside(void);\n"
	for body, want := range map[string]string{
		"g = g + set();":         "g + set ( )",
		"*p + set();":            "* p + set ( )",
		"p[g] = set();":          "p [ g ] = set ( )",
		"i = i++;":               "i = i ++",
		"p[i] = i++;":            "p [ i ] = i ++",
		"outside() - outside();": "outside ( ) - outside ( )",
		"int a[2] = {set(), g};": "{ set ( ) , g }",
		"int *restrict q = p;":   "q is restricted",
		"int f(int) __attribute__((const)); f(1);":                                                         "f is declared const",
		"g += set(); h = h + set() + own + i; get() + get(); i = i + outside(); *p++ = i++; i = (i++, 2);": "",
	} {
		got := lowered(t, before+"void test(int i) { "+body+" }").Program().Func("test").Caveats
		if (want == "") != (len(got) == 0) || !strings.Contains(strings.Join(got, "\n"), want) {
			t.Errorf("%s has the caveats %q, not one about %q", body, got, want)
		}
	}
}

func TestAStaticThatNothingCanChangeIsConst(t *testing.T) {
	const before = "static int t[2]; int sum(const int *p) { return p[0] + p[1]; } void clear(int *p) { *p = 0; }\n" +
		"void outside(const int *); int *kept;\n"
	for body, want := range map[string]bool{
		"P(t[1]);": true, "sum(t);": true, "int *p = t + 1; P(*p);": true, "strlen((char *)t);": true,
		"t[1]++;": false, "clear(t);": false, "outside(t);": false, "kept = t;": false, "memset(t, 0, 1);": false,
		"int *p, *q = p = t; *q = 1;": false, "int *p = t, **q = &p; **q = 1;": false,
		"*strchr((char *)t, 0) = 1;": false, "clear((int *)(long)t);": false, "clear(({ t; }));": false,
	} {
		program := lowered(t, usualHeaders+before+"void f(void) { "+body+" }").Program()
		if got := program.Global("t").Const; got != want {
			t.Errorf("with %s, Const is %t", body, got)
		}
	}
}

func TestWhatWouldStallTheParserIsRefused(t *testing.T) {
	for source, want := range map[string]string{
		"struct l { struct l next; int v; }; int f(struct l *p) { return p->v; }":       "1:21: the type of next is incomplete",
		"typedef struct l L; struct l { L next; int v; }; int f(L *p) { return p->v; }": "1:34: the type of next is incomplete",
		"void f(void) { struct typo a[2] = {1, 4}; }":                                   "1:28: the type of a is incomplete",
		"void f(int x) {" + strings.Repeat("if (x) x++; else ", 10_002) + ";}":          "at most 10000 of `else if`",
	} {
		_, err := c.Language.Read(&ir.Source{Name: "test.c", Text: []byte(source)}, lang.Options{})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80s gives %v, not %s", source, err, want)
		}
	}
}

func TestAChainOfElseIfsOrCasesIsNotNesting(t *testing.T) {
	var ifs, cases strings.Builder
	for k := range 3 * ir.MaxNesting {
		fmt.Fprintf(&ifs, "if (x == %d) x = -%d; else\n", k, k)
		fmt.Fprintf(&cases, "case -%d:\n", k)
	}
	source := usualHeaders + "int main(void) { int x = 2500;\n" + ifs.String() + "x = 1;\nswitch (x) {" + cases.String() + "P(x); } }"
	if _, got := interpreted(t, source); got != "-2500: x\n" {
		t.Errorf("got %q", got)
	}
}
