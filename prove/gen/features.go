package gen

import (
	"fmt"
	"slices"
	"strings"

	"transcheck/ir"
)

// Features is a set of the parts of the language that programs may use. Integers, bools, assignments, conditions,
// `read` and `write` are always in play.
type Features uint8

// The features.
const (
	Loops Features = 1 << iota
	Arrays
	Pointers
	Heap // `new` and `free`
	Calls
	Floats
	Division // and whatever else lets an operator fault
	Sized    // the wrapping integers and f32

	All = ^Features(0)
)

var featureNames = []string{"loops", "arrays", "pointers", "heap", "calls", "floats", "division", "sized"}

// ParseFeatures returns the set with those names.
func ParseFeatures(names []string) (Features, error) {
	var set Features
	for _, name := range names {
		bit := slices.Index(featureNames, name)
		if bit < 0 {
			return 0, fmt.Errorf("there is no feature `%s`; there are %s", name, All)
		}
		set |= 1 << bit
	}
	return set, nil
}

func (f Features) has(other Features) bool { return f&other == other }

func (f Features) String() string {
	var names []string
	for bit, name := range featureNames {
		if f.has(1 << bit) {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}

// Used returns the features that a program uses.
func Used(prog *ir.Program) Features {
	var used Features
	for _, fn := range prog.Funcs {
		for _, v := range fn.Vars {
			used |= featuresOfType(v.Type)
		}
		for n := range fn.All() {
			used |= featuresOfStmt(n.Stmt)
			for _, to := range n.Succs() {
				if fn.Compare(to.ID, n.ID) <= 0 {
					used |= Loops
				}
			}
		}
	}
	return used
}

func featuresOfStmt(s ir.Stmt) Features {
	var used Features
	switch s.Kind {
	case ir.Call:
		used = Calls
	case ir.New, ir.Free:
		used = Heap
	}
	s.Walk(func(e *ir.Expr) {
		used |= featuresOfType(e.Type)
		switch {
		case e.Op == ir.OpDiv && e.Type.IsInteger(), e.Op == ir.OpRem, e.Op == ir.OpFloorDiv,
			e.Op == ir.OpConvert && e.Type.IsInteger() && e.Args[0].Type.IsFloat():
			used |= Division
		}
	})
	return used
}

func isBasic(t *ir.Type) bool { return t.Kind != ir.Pointer && t.Kind != ir.Array }

func featuresOfType(t *ir.Type) Features {
	var used Features
	for ; t != nil; t = t.Elem {
		switch {
		case t.Kind == ir.Array:
			used |= Arrays
		case t.Kind == ir.Pointer:
			used |= Pointers
		case t.Kind == ir.Float:
			used |= Floats
		case t.Kind == ir.F32:
			used |= Floats | Sized
		case t.Wraps():
			used |= Sized
		}
	}
	return used
}
