package c_test

import (
	"testing"

	"transcheck/ir"
	"transcheck/lang"
	"transcheck/lang/c"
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
