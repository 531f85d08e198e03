package lower

import (
	"bytes"
	"slices"
	"sort"
	"strconv"
	"strings"

	"transcheck/ir"
	"transcheck/ir/text"
	"transcheck/lang/c/internal/tree"
)

// limits is what C allows. All of its signed types from int upward are the graph's int, and long is the widest.
var limits = ir.Limits{
	IntWidth:              64,
	UncheckedOuterExtents: true,
	NoInlining:            "the graph does not hold the C types that copies of the callee's variables would need",
}

// A unit is the state of reading one file.
type unit struct {
	*Unit
	noAlias  bool
	lines    []int // the offset of each line's end
	readers  map[*tree.Func]*reader
	bodiless map[string]*ir.Signature
	names    namer
	// opaqueFuncs holds the functions that hold something opaque, or call one that does. A call to one is opaque too,
	// since it may touch globals that it does not name.
	opaqueFuncs map[*tree.Func]bool
}

// File returns the program of a file. With noAlias, no two arrays overlap.
func File(file *tree.File, noAlias bool) (*Unit, error) {
	opaqueFuncs := map[*tree.Func]bool{}
	for {
		u := &unit{
			Unit:    &Unit{File: file, Program: &ir.Program{Source: file.Source, Limits: limits}},
			noAlias: noAlias, lines: lineEnds(file.Source.Text), opaqueFuncs: opaqueFuncs,
			readers: map[*tree.Func]*reader{}, bodiless: map[string]*ir.Signature{}, names: namer{},
		}
		readers := u.declare()
		for _, r := range readers {
			if err := r.define(); err != nil {
				return nil, err
			}
			u.Funcs, u.Program.Funcs = append(u.Funcs, r.Func), append(u.Program.Funcs, r.Graph)
		}
		if !u.propagateOpaque(readers) { // true at most once, as it follows the calls to their end
			return u.Unit, nil
		}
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

// declare makes the signatures of all functions that have a model.
func (u *unit) declare() []*reader {
	var readers []*reader
	for _, fn := range u.File.Funcs {
		if fn.Why == "" && fn.Func == fn {
			u.readers[fn] = newReader(u, fn)
			readers = append(readers, u.readers[fn])
		}
	}
	for _, r := range readers {
		r.survey()
	}
	for todo := slices.Clone(readers); len(todo) > 0; todo = todo[1:] {
		for _, caller := range todo[0].callers {
			if caller.inherit(todo[0]) {
				todo = append(todo, caller)
			}
		}
	}
	for i, r := range readers {
		r.declare(i)
	}
	return readers
}

// propagateOpaque reports whether some call that was given a model should not have been.
func (u *unit) propagateOpaque(readers []*reader) (again bool) {
	todo := slices.DeleteFunc(slices.Clone(readers), func(r *reader) bool { return !r.holdsOpaque || u.opaqueFuncs[r.Tree] })
	for ; len(todo) > 0; todo = todo[1:] {
		if r := todo[0]; !u.opaqueFuncs[r.Tree] {
			u.opaqueFuncs[r.Tree] = true
			todo = append(todo, r.callers...)
			again = again || len(r.callers) > 0
		}
	}
	return again
}

// A namer gives out names that a program may use.
type namer map[string]bool

func (used namer) name(want string) string {
	want = strings.Map(func(r rune) rune {
		if r == '$' || r > 'z' {
			return '_'
		}
		return r
	}, want)
	name := want
	for n := 2; used[name] || text.IsReserved(name); n++ {
		name = want + "_" + strconv.Itoa(n)
	}
	used[name] = true
	return name
}

func (u *unit) funcName(want string) string {
	if ir.IsBuiltinName(want) {
		u.names[want] = true
	}
	return u.names.name(want)
}
