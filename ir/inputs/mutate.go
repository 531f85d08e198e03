package inputs

import (
	"transcheck/ir"
	"transcheck/ir/interp"
)

// A Mutator gives new inputs, and changed copies of those that its caller found worth keeping, as a fuzzer does.
type Mutator struct {
	generator *Generator
	kept      []*interp.Input
}

// NewMutator returns a mutator that draws on a generator.
func NewMutator(g *Generator) *Mutator { return &Mutator{generator: g} }

// Keep adds a complete input to those that are changed.
func (m *Mutator) Keep(in *interp.Input) { m.kept = append(m.kept, in.Clone()) }

// Next is [Generator.Next], unless mutate is set and some input was kept. It then changes a few integers of one,
// mostly of the last few.
func (m *Mutator) Next(mutate bool) (*interp.Input, interp.Options) {
	g := m.generator
	if !mutate || len(m.kept) == 0 {
		return g.Next()
	}
	in := m.kept[len(m.kept)-1-g.rng.IntN(1+g.rng.IntN(len(m.kept)))].Clone()
	var integers []Slot
	for _, slot := range append(Slots(in, 8), Wholes(in, 1)...) {
		if slot.Type.IsInteger() || slot.Type == ir.BoolType {
			integers = append(integers, slot)
		}
	}
	for range min(len(integers), 1+g.rng.IntN(1+len(integers)/6)) {
		slot := pick(g, integers...)
		value := pick(g, 0, 1, 2, 3, g.rng.Int64N(10), g.nearConstant(), g.nearConstant())
		if slot.Type == ir.BoolType {
			value &= 1
		}
		slot.Set(in, fit(slot.Type, value))
	}
	return in, g.Supply(in)
}
