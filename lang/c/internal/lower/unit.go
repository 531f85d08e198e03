package lower

import (
	"bytes"
	"sort"

	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/lang/c/internal/tree"
)

// limits is what C allows.
var limits = ir.Limits{
	Widens:         true,
	SetsErrno:      true,
	FloatFormat:    Formats[csyntax.Double][0],
	NoInlining:     "the graph does not hold the C types that copies of the callee's variables would need",
	BoundsInt:      true,
	Retypes:        true,
	EndsScopes:     true,
	Notation:       csyntax.Brief,
	LargestPrivate: 1 << 16,
}

// A unit is the state of reading one file.
type unit struct {
	*Unit
	noAlias bool
	lines   []int // the offset of each line's end

	structures
	statics
	defined      map[*tree.Func]*ir.Signature
	bodiless     map[string]*ir.Signature // by kind and name
	funcNames    *namer
	fingerprints tree.Fingerprinter

	scopes    map[*tree.Func]*scopes
	usage     *usage
	summaries *summaries
}

// File returns the program of a file. With noAlias, every pointer variable is restricted.
func File(file *tree.File, noAlias bool) (*Unit, error) {
	u := newUnit(file, noAlias)
	for i, fn := range file.Funcs {
		u.defined[fn] = &ir.Signature{Name: u.funcNames.name(fn.Name), Shown: fn.Name, Index: i, Fixed: fn.Fixed}
		u.Callees[u.defined[fn]] = fn.Name
		u.scopes[fn] = findScopes(fn)
	}
	u.declareStatics()
	u.usage = findUsage(u)
	u.settleStatics()
	u.summaries = summarise(u)
	heads := make([]*reader, len(file.Funcs))
	for i, fn := range file.Funcs {
		u.scopes[fn].findLifetimes(u.usage)
		heads[i] = u.declare(fn)
	}
	for _, head := range heads {
		f, err := head.read()
		if err != nil {
			return nil, err
		}
		u.Funcs, u.Program.Funcs = append(u.Funcs, f), append(u.Program.Funcs, f.Graph)
	}
	u.Program.Linkage = u.linkage()
	return u.Unit, nil
}

func newUnit(file *tree.File, noAlias bool) *unit {
	return &unit{
		Unit: &Unit{
			File: file, Program: &ir.Program{Source: file.Source, Limits: limits},
			Globals: map[*ir.Global]Variable{}, Callees: map[*ir.Signature]string{},
			Types: map[*ir.Type]*tree.Type{}, Members: map[*ir.Field]string{},
		},
		noAlias: noAlias, lines: lineEnds(file.Source.Text), structures: newStructures(), statics: newStatics(),
		defined: map[*tree.Func]*ir.Signature{}, bodiless: map[string]*ir.Signature{},
		funcNames: newNamer(ir.IsBuiltinName), fingerprints: tree.Fingerprinter{}, scopes: map[*tree.Func]*scopes{},
	}
}

func lineEnds(text []byte) []int {
	var ends []int
	at := 0
	for line := range bytes.Lines(text) {
		at += len(line)
		ends = append(ends, at)
	}
	return ends
}

func (u *unit) line(offset int) int32 { return int32(sort.SearchInts(u.lines, offset+1)) + 1 }
