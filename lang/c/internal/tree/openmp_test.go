package tree

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

var parallelFors = map[string]*ParallelFor{
	"omp parallel for": {Loops: 1},
	"omp  parallel for simd collapse(2), schedule(static, 4) default(none)": {Loops: 2, NamesAll: true},
	"omp parallel for if(f(n) > 1) reduction( max : a,b ) linear(p:-2)": {
		Loops: 1, Computes: true,
		Lists: []ListClause{{Kind: "reduction", Names: []string{"a", "b"}, Operator: "max"}, {Kind: "linear", Names: []string{"p"}, Step: -2}},
	},
	"omp parallel for schedule(dynamic, chunk)": {Loops: 1, Computes: true},

	"omp parallel":                        nil,
	"omp parallel for ordered":            nil,
	"omp parallel for collapse(N)":        nil,
	"omp parallel for reduction(+:h[:4])": nil,
	"omp parallel for linear(p:step)":     nil,
	"omp parallel for private(t":          nil,
	"omp parallel for default(private)":   nil,
}

func TestParallelFor(t *testing.T) {
	for text, want := range parallelFors {
		if diff := cmp.Diff(want, new(File).ParallelFor(Pragma{Text: text})); diff != "" {
			t.Errorf("%s (-want +got):\n%s", text, diff)
		}
	}
}

func FuzzParallelFor(f *testing.F) {
	for text := range parallelFors {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if read := new(File).ParallelFor(Pragma{Text: text}); read != nil && read.Loops < 1 {
			t.Errorf("%q shares out %d loops", text, read.Loops)
		}
	})
}
