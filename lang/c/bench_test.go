package c_test

import (
	"fmt"
	"strings"
	"testing"

	"transcheck"
	"transcheck/ir"
	"transcheck/lang"
	"transcheck/lang/c"
	"transcheck/trans"
)

// BenchmarkReadWithHeaders reads a small file with the compiler's own headers. The compiler is asked only once.
func BenchmarkReadWithHeaders(b *testing.B) {
	const text = "#include <math.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n" +
		"void f(int n, double *a) { for (int i = 0; i < n; i++) a[i] = sqrt(a[i]); }\n"
	b.ReportAllocs()
	for b.Loop() {
		if _, err := c.Language.Read(&ir.Source{Name: "p.c", Text: []byte(text)}, lang.Options{}); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkWrite writes a function of many small blocks, each of which loses a statement and a variable.
func BenchmarkWrite(b *testing.B) {
	for _, blocks := range []int{500, 2000} {
		var text strings.Builder
		text.WriteString("void f(int n, int *p) {\n")
		for i := range blocks {
			fmt.Fprintf(&text, "  int x%d = %[1]d;\n  if (p[%[1]d] > 0) {\n    int y = p[1] * n;\n    p[2] = y + x%[1]d + n / p[3];\n  }\n", i)
		}
		file := read(b, text.String()+"}\n", lang.Options{})
		result, err := rulesOf(b, "optimize").Apply(b.Context(), file.Program(), trans.Options{})
		if err != nil {
			b.Fatal(err)
		}
		b.Run(fmt.Sprint(blocks), func(b *testing.B) {
			for b.Loop() {
				if _, err := file.Write(result.Program, transcheck.Changes(result.Rewrites)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
