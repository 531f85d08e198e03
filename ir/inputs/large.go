package inputs

import (
	"transcheck/ir"
	"transcheck/ir/interp"
)

// This file makes inputs for the runs that are too long to be made often.

// typicalStyles tell elements apart, and then suit subscripts and divisors.
var typicalStyles = [...]style{
	{6, 0, smallInts, roundingFloats}, {5, 0, indexInts, positiveFloats}, {4, 0, countInts, roundingFloats},
	{3, 0, flagInts, positiveFloats},
}

// Typical is like Next for the first, second, … of a few inputs that have nothing unusual. Their pointers are apart,
// and their globals have random values, since zeros hide most differences.
func (g *Generator) Typical(nth int) (*interp.Input, interp.Options) {
	return g.typical(nth, enlargement{})
}

func (g *Generator) typical(nth int, large enlargement) (*interp.Input, interp.Options) {
	g.style = typicalStyles[nth%len(typicalStyles)]
	g.memory = memoryStyle{globals: true}
	g.minSize = g.maxSize
	g.isTypical, g.large = true, large
	return g.inStyle()
}

// A Way says which parts of an input are made large. One that is not negative is the index of a single parameter.
type Way int

const (
	everywhere Way = -1 - iota // each integer argument, the first value that is read, and strings and lists
	inMemory                   // the integer arguments, and each integer in a global or behind a pointer
)

// An enlargement is how one input is made large. The zero value leaves it as it is.
type enlargement struct {
	way   Way
	size  int64
	drawn int64 // characters and links
}

// WaysToEnlarge returns the ways that differ for the function.
func (g *Generator) WaysToEnlarge() []Way {
	const mostParams = 6
	ways := []Way{everywhere}
	for i, v := range g.sig.Params {
		if v.Type.IsInteger() && len(ways) <= mostParams {
			ways = append(ways, Way(i))
		}
	}
	if len(ways) == 2 && !g.hints.elastic {
		ways = ways[:1]
	}
	if g.hints.elastic {
		ways = append(ways, inMemory)
	}
	return ways
}

// Large returns a typical input in which some counts or lengths are that size.
func (g *Generator) Large(way Way, size int64) (*interp.Input, interp.Options) {
	return g.typical(0, enlargement{way: way, size: size})
}

// hasArgument also takes an extent that only makes room for the elements.
func (e *enlargement) hasArgument(v *ir.Var, isRoom bool) bool {
	return e.size > 0 && (e.way < 0 || e.way == Way(v.ID) || isRoom)
}

func (e *enlargement) hasRead(nth int) bool { return e.size > 0 && e.way == everywhere && nth == 0 }

// lengthens reports whether a string or a list is to go on.
func (e *enlargement) lengthens() bool {
	e.drawn++
	return e.way == everywhere && e.drawn <= 2*e.size
}
