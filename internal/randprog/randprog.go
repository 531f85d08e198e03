// Package randprog writes random programs for tests and benchmarks. The same size and seed give the same text.
//
//	prog := randprog.Parse(randprog.Structured(30, seed))
//
// [Tangle], [Structured] and [AffineNest] are small programs with many corners, for holding one algorithm against
// another. The others are large programs of one shape each, for seeing how a cost grows; their size is about their
// number of statements. Only Structured and AffineNest are sure to end when run.
package randprog

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"transcheck/ir"
	"transcheck/ir/text"
)

// A Shape is a named generator.
type Shape struct {
	Name string
	Text func(size int, seed uint64) string
}

// Shapes returns every generator that takes a size.
func Shapes() []Shape {
	return []Shape{
		{"tangle", Tangle}, {"structured", Structured}, {"local", Local}, {"far", Far}, {"chain", Chain},
		{"nests", Nests}, {"deep", Deep}, {"hugeloop", HugeLoop}, {"onevar", OneVariable}, {"functions", Functions},
	}
}

// Parse loads a text that is known to be a program, and panics if it is not.
func Parse(source string) *ir.Program {
	prog, err := text.Parse(&ir.Source{Name: "random.ir", Text: []byte(source)})
	if err != nil {
		panic(err)
	}
	return prog
}

// A writer is a text in the making, with its source of chance.
type writer struct {
	*rand.Rand
	strings.Builder
	depth int
}

func newWriter(seed uint64) *writer { return &writer{Rand: rand.New(rand.NewPCG(seed, seed))} }

// deepestIndent keeps the text of a deep nest linear in its statements.
const deepestIndent = 8

func (w *writer) line(format string, args ...any) {
	w.WriteString(strings.Repeat("  ", min(w.depth, deepestIndent)))
	fmt.Fprintf(&w.Builder, format+"\n", args...)
}

func (w *writer) open(format string, args ...any) {
	w.line(format+" {", args...)
	w.depth++
}

func (w *writer) otherwise() {
	w.depth--
	w.open("} else")
}

func (w *writer) close() {
	w.depth--
	w.line("}")
}

// finish closes the blocks that are open, and returns the text.
func (w *writer) finish() string {
	for w.depth > 0 {
		w.close()
	}
	return w.String()
}

func (w *writer) chance(p float64) bool { return w.Float64() < p }

func (w *writer) pick(choices ...string) string { return choices[w.IntN(len(choices))] }
