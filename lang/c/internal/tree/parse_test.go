package tree

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"transcheck/internal/testenv"
	"transcheck/ir"
	"transcheck/lang"
)

func parseText(text string, options lang.Options) (*File, error) {
	return Parse(&ir.Source{Name: "p.c", Text: []byte(text)}, options)
}

func TestWhatCompilersAcceptIsParsed(t *testing.T) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("needs a compiler for x86-64 Linux")
	}
	archive, err := txtar.ParseFile("testdata/accepted.txtar")
	if err != nil {
		t.Fatal(err)
	}
	options := lang.Options{Compiler: testenv.Tool(t, "gcc", "clang")}
	for _, file := range archive.Files {
		if _, err := parseText(string(file.Data), options); err != nil {
			t.Errorf("%s: %v", file.Name, err)
		}
	}
}

func TestTextIsRefusedWithItsCause(t *testing.T) {
	for text, want := range map[string]string{
		"int a;\rint b;\r":                                              "p.c:1:7: a carriage return alone ends this line; save the file with LF or CRLF line ends",
		"#define W _Pragma(\"weak f\")\nW":                              "p.c:2:1: `#pragma weak f` lets a name stand for another definition, which is not modelled",
		"#pragma STDC FENV_ACCESS ON":                                   "p.c:1:1: `#pragma STDC FENV_ACCESS ON` changes float results, which is not modelled",
		`#pragma GCC optimize("O3,wrapv")`:                              "p.c:1:1: `#pragma GCC optimize(\"O3,wrapv\")` may change what C means, which is not modelled",
		"#define USE y\nint x = \\\n  USE;":                             "p.c:3:3: y is not declared",
		"struct l { struct l *a, b; } v = {0};":                         "p.c:1:25: the type of b is incomplete: the members of l are not known here",
		"typedef struct l *P, L; struct l { L const (b)[2]; };":         "p.c:1:45: the type of b is incomplete: the members of l are not known here",
		"struct l { int x; }; void f() { struct l { struct l b; } v; }": "p.c:1:53: the type of b is incomplete: the members of l are not known here",
		"int x = 'a;":                           "p.c:1:9: this quotation is not closed on its line",
		"int x = " + strings.Repeat("!", 2<<20): "p.c:1:100006: an expression may have at most 100000 tokens",
	} {
		if _, err := parseText(text, lang.Options{Compiler: lang.NoCompiler}); fmt.Sprint(err) != want {
			t.Errorf("got %v\nwant %s", err, want)
		}
	}
}

func TestPragmasAndLineUsesArePlaced(t *testing.T) {
	file, err := parseText(`#pragma GCC optimize("O3", "unroll-loops")
#define PARALLEL(how) _Pragma(#how)
#define WHERE(k) (__LINE__ + k)
void f(int *a) {
#if 0
#pragma skipped
#endif
  PARALLEL(omp for)
  for (int i = 0; i < 4; i++) a[i] = WHERE(1) + __COUNTER__;
}`, lang.Options{Compiler: lang.NoCompiler})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, pragma := range file.Pragmas {
		got = append(got, file.TextOf(pragma.Span), pragma.Text)
	}
	for _, use := range file.LineUses {
		got = append(got, file.TextOf(use))
	}
	want := []string{
		`#pragma GCC optimize("O3", "unroll-loops")`, `GCC optimize("O3", "unroll-loops")`,
		"PARALLEL(omp for)", "omp for", "WHERE(1)", "__COUNTER__",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
