// Package inputs makes inputs for a function, and shrinks them.
//
//	generator := inputs.New(seed, f)
//	in, supply := generator.Next()
//	supply.Steps = 10000
//	result := machine.Run(ctx, in, supply) // now in is complete, and replays without supply
//
// The extents of arrays and the number of values to read are known only to the run, so it asks for them as it goes.
// Inputs favour what breaks optimisations: loops of no trip and of one, the program's constants and their
// neighbours, aliased pointers, and floats that show rounding, NaN and the sign of zero. Many will fault.
//
// A function that uses memory as C does gets elastic inputs (memory.go): nothing says how long its cells must be, so
// the run finds out. Their pointers also overlap each other and globals, and their integers go to the types' limits.
package inputs

import (
	"math"
	"math/rand/v2"
	"slices"

	"transcheck/ir"
	"transcheck/ir/interp"
)

// A Generator gives the same inputs for the same seed. The first few are small and ordinary, since on a large
// program there may be time for no more.
type Generator struct {
	// Apart, if it is set before the first input, gives each pointer an object of its own.
	Apart bool

	rng   *rand.Rand
	sig   *ir.Signature
	hints hints
	count int // of the inputs made so far

	// These are chosen anew for each input.
	style
	memory    memoryStyle
	minSize   int // the smallest extent that was drawn
	input     *interp.Input
	isTypical bool
	large     enlargement
}

// A style is how the values of one input are drawn.
type style struct {
	maxSize  int
	rarity   int // one scalar argument in this many is unusual; none if zero
	integers intStyle
	floats   floatStyle
}

// New returns a generator for the first function. It takes constants from them all.
func New(seed uint64, funcs ...*ir.Func) *Generator {
	return &Generator{rng: rand.New(rand.NewPCG(seed, 0)), sig: funcs[0].Signature, hints: hintsOf(funcs)}
}

// firstStyles are those of the first inputs.
var firstStyles = [...]style{
	{4, 0, indexInts, roundingFloats}, {6, 0, smallInts, roundingFloats}, {2, 0, countInts, roundingFloats},
	{1, 0, indexInts, positiveFloats}, {0, 0, smallInts, roundingFloats}, {3, 0, countInts, roundingFloats},
	{9, 0, indexInts, roundingFloats}, {5, 0, smallInts, positiveFloats},
}

// Next returns an input that has only its scalars, and the options with which a run completes it.
// The options serve until the next call.
func (g *Generator) Next() (*interp.Input, interp.Options) {
	g.chooseStyle()
	return g.inStyle()
}

func (g *Generator) inStyle() (*interp.Input, interp.Options) {
	in := &interp.Input{Func: g.sig, Args: make([]interp.Arg, len(g.sig.Params)), Stubs: g.hints.calls}
	g.input = in
	for i, v := range g.sig.Params {
		if v.Type.Kind < ir.Pointer {
			in.Args[i].Bits = g.argument(v)
		}
	}
	if g.hints.elastic {
		g.elasticMemory()
	} else {
		g.fixedMemory()
	}
	g.count++
	return in, g.Supply(in)
}

func (g *Generator) fixedMemory() {
	for i, v := range g.sig.Params {
		if v.Type.Kind == ir.Pointer {
			g.input.Args[i].Bits = g.pointer(v.Type.Elem)
		} else if t := v.Type.Element(); t.Kind == ir.Pointer {
			g.values(t, g.maxSize) // cells for the elements to point to
		}
	}
}

// Supply returns the options with which a run completes any input for the function, in the style of the last one.
func (g *Generator) Supply(in *interp.Input) interp.Options {
	g.input = in
	return interp.Options{Read: g.read, Fill: g.fill, Draw: g.draw, Vary: g.vary, KeepReads: true}
}

func (g *Generator) chooseStyle() {
	if g.count < len(firstStyles) {
		g.style = firstStyles[g.count]
	} else {
		g.style = style{
			maxSize: 1 + g.rng.IntN(4<<g.rng.IntN(3)), rarity: 1 + g.rng.IntN(3),
			integers: intStyle(g.rng.IntN(int(intStyles))), floats: floatStyle(g.rng.IntN(int(floatStyles))),
		}
	}
	g.minSize = g.maxSize
	g.isTypical, g.large = false, enlargement{}
	if g.hints.elastic {
		g.chooseMemoryStyle()
	}
}

func (g *Generator) oneIn(n int) bool { return n > 0 && g.rng.IntN(n) == 0 }

// argument draws a scalar argument. Every integer is drawn like a size, since a loop may count up to it.
func (g *Generator) argument(v *ir.Var) uint64 {
	t := v.Type
	switch {
	case !t.IsInteger() && g.oneIn(g.rarity):
		return g.scalar(t, g.integers, specialFloats)
	case !t.IsInteger():
		return g.value(t)
	}
	isExtent := g.hints.extents[v.ID]
	n := int64(g.maxSize - g.rng.IntN(g.maxSize/3+1))
	switch {
	case g.large.hasArgument(v, isExtent && !g.hints.used[v.ID]):
		n = g.large.size
	case g.memory.limits && !isExtent && g.oneIn(2):
		n = g.nearLimit(t)
	case isExtent && !g.hints.used[v.ID] && !g.oneIn(4*g.rarity):
		return fit(t, int64(g.ampleExtent(v)))
	case g.oneIn(g.rarity) && isExtent:
		n = max(0, min(abs(g.nearConstant()), math.MaxInt32))
	case g.oneIn(g.rarity):
		n = g.unusualInt(t)
		if t.IsUnsigned() && !g.oneIn(4) {
			n = abs(n)
		}
	case g.isTypical:
	case g.count >= len(firstStyles) && g.oneIn(2), !isExtent && g.count%2 == 1 && g.oneIn(2):
		n = g.rng.Int64N(int64(g.maxSize) + 1)
	}
	if isExtent {
		g.minSize = int(min(int64(g.minSize), n))
	}
	return fit(t, n)
}

// ampleExtent returns a value for an extent that the code never names, as when C leaves it out. An array of one
// dimension gets room for a square matrix. An array of huge rows, such as C's pointer to a whole matrix, gets few.
func (g *Generator) ampleExtent(extent *ir.Var) int {
	for _, v := range g.sig.Params {
		if extents := v.Type.Extents(); len(extents) > 1 && slices.Contains(extents, extent.Ref) {
			return min(2*g.maxSize+4, rowsThatFit(extents))
		}
	}
	return (g.maxSize+2)*(g.maxSize+2) + 8
}

// rowsThatFit returns how many times the constant extents of an array fit in a million cells, but at least 1.
func rowsThatFit(extents []*ir.Expr) int {
	rows := int64(1 << 20)
	for _, e := range extents {
		if e.Op == ir.OpConst {
			rows /= max(e.Int(), 1)
		}
	}
	return int(max(rows, 1))
}

func abs(n int64) int64 { return max(n, -n) }

func (g *Generator) read(t *ir.Type) (interp.Value, bool) {
	if t.IsInteger() && g.large.hasRead(len(g.input.Read)) {
		return interp.Value{Type: t, Bits: fit(t, g.large.size)}, true
	}
	if t.IsInteger() && g.oneIn(2*g.rarity) {
		return interp.Value{Type: t, Bits: fit(t, g.nearConstant())}, true
	}
	return interp.Value{Type: t, Bits: g.value(t)}, true
}

// fill draws the elements of an array. The run has begun, so pointers can lead only to cells that the input has.
func (g *Generator) fill(param int, _ []int, count int) []uint64 {
	t := g.sig.Params[param].Type.Element()
	if t.Kind != ir.Pointer || g.hints.elastic {
		return g.values(t, count)
	}
	pointers := make([]uint64, count)
	for i := range pointers {
		if !g.Apart {
			pointers[i] = g.existing(t.Elem)
		}
	}
	return pointers
}

func (g *Generator) values(t *ir.Type, count int) []uint64 {
	values := make([]uint64, count)
	for i := range values {
		values[i] = g.value(t)
	}
	return values
}

func (g *Generator) value(t *ir.Type) uint64 {
	switch {
	case t.Kind == ir.Pointer && g.hints.elastic:
		return g.link(t.Elem)
	case t.Kind == ir.Pointer:
		return g.pointer(t.Elem)
	}
	return g.scalar(t, g.integers, g.floats)
}

// pointer returns nil, a pointer to a cell that the input has, or one to a new cell.
func (g *Generator) pointer(elem *ir.Type) uint64 {
	const mostCells = 16
	if g.oneIn(8 * g.rarity) {
		return 0
	}
	cells := g.input.Cells
	if g.Apart && len(cells) >= mostCells {
		return 0
	}
	if !g.Apart && (len(cells) >= mostCells || g.count > 0 && g.oneIn(3)) {
		if p := g.existing(elem); p != 0 {
			return p
		}
	}
	cell, count := interp.Cell{Type: elem, Heap: g.oneIn(2)}, 1
	if g.hints.movesPointers && !g.oneIn(8*g.rarity) {
		cell.Heap, count = true, g.maxSize*g.maxSize+4 // enough for a square matrix
	}
	k := len(cells)
	g.input.Cells = append(cells, cell)
	values := g.values(elem, count)
	g.input.Cells[k].Values = values
	return interp.PointerTo(k)
}

// existing returns a pointer to one of the input's cells of that type, or nil. Only later inputs point into the
// middle of one, so that a difference which does not need that is shown without it.
func (g *Generator) existing(elem *ir.Type) uint64 {
	const overlapFrom = 32
	for _, k := range g.rng.Perm(len(g.input.Cells)) {
		switch cell := g.input.Cells[k]; {
		case !cell.Type.Same(elem):
		case cell.Heap && g.hints.movesPointers && g.count >= overlapFrom:
			return interp.PointerTo(k) + g.rng.Uint64N(3)*uint64(sizeOf(elem))
		default:
			return interp.PointerTo(k)
		}
	}
	return 0
}
