// Package smt turns statements into logic and asks a solver about them. Both provers use this one encoding.
//
//	terms := smt.NewTerms()
//	state := smt.NewFrame(terms, fn).State("before")
//	step := state.Exec(node.Stmt)
//	answer := client.Check(ctx, smt.Query{Formula: terms.Not(step.OK)}) // can it fault?
//
// There are two models of memory. A program in the graph's own notation has blocks of numbered cells (cell.go). One
// that [NeedsObjects], as all of C does, has objects of bytes (object.go, granule.go, address.go and access.go).
//
// Unsat is the only answer that proves anything. The encoding allows more than the language does wherever it
// leaves a function uninterpreted (calls, exp, log and the like), so a model is a hint, to be replayed.
package smt

import (
	"encoding/binary"
	"math/big"
	"slices"

	"transcheck/ir"
)

// A Sort is the type of a term.
type Sort uint8

// The sorts. Integers of every width and pointers are Int.
const (
	Bool Sort = iota
	Int
	Float
	F32
	Cells  // from Int to Int
	Memory // from Int to Cells
)

// A form says how a term is written for the solver.
type form uint8

const (
	literal   form = iota // number; a bool as 0 or 1; a float as its bits
	builtin               // op is SMT-LIB's own
	costly                // op is a template for a costly function, which an abstract query leaves uninterpreted
	declared              // op names an uninterpreted constant or function
	withFact              // args[0], and args[1] is asserted beside any formula that holds this term
	withExact             // likewise, but only in an exact query
)

// A Term is immutable, and equal terms of one [Terms] are one pointer.
type Term struct {
	Sort Sort

	id     int32 // above those of its operands
	form   form
	op     string
	args   []*Term
	number *big.Int
}

// Terms makes terms, and simplifies them a little as it does. It belongs to one goroutine.
type Terms struct {
	True, False *Term

	table       map[string]*Term
	small       map[int64]*Term
	key         []byte
	erasesTypes bool
	erased      []*ir.Type
	unwrapped   map[wrapping]*Term
	hasObjects  bool // the terms are of C's memory, whose subscripts are products and whose library fills and copies
}

// NewTerms returns an empty table.
func NewTerms() *Terms {
	t := &Terms{table: map[string]*Term{}, small: map[int64]*Term{}, unwrapped: map[wrapping]*Term{}}
	t.False, t.True = t.literal(Bool, big.NewInt(0)), t.literal(Bool, big.NewInt(1))
	return t
}

// Len returns how many terms have been made, a measure of work.
func (t *Terms) Len() int { return len(t.table) }

func (t *Terms) make(f form, op string, sort Sort, args ...*Term) *Term {
	t.key = append(t.key[:0], byte(f), byte(sort))
	t.key = binary.AppendUvarint(t.key, uint64(len(args)))
	for _, arg := range args {
		t.key = binary.LittleEndian.AppendUint32(t.key, uint32(arg.id))
	}
	t.key = append(t.key, op...)
	made := t.table[string(t.key)]
	if made == nil {
		made = &Term{Sort: sort, id: int32(len(t.table)), form: f, op: op, args: slices.Clone(args)}
		t.table[string(t.key)] = made
	}
	return made
}

func (t *Terms) literal(sort Sort, v *big.Int) *Term {
	made := t.make(literal, v.String(), sort)
	made.number = v
	return made
}

// Int returns an integer literal.
func (t *Terms) Int(v int64) *Term {
	if t.small[v] == nil {
		t.small[v] = t.literal(Int, big.NewInt(v))
	}
	return t.small[v]
}

// Bool returns True or False.
func (t *Terms) Bool(v bool) *Term {
	if v {
		return t.True
	}
	return t.False
}

// Fun returns an uninterpreted function of args, or without any a free constant. The name may be any text, and
// with the sorts it identifies the function.
func (t *Terms) Fun(name string, sort Sort, args ...*Term) *Term {
	return t.make(declared, name, sort, args...)
}

// Given returns v, and has fact asserted beside any formula that holds the result. The fact must be true of
// every real state, whatever path was taken.
func (t *Terms) Given(v, fact *Term) *Term {
	if fact == t.True {
		return v
	}
	return t.make(withFact, "", v.Sort, v, fact)
}

func (x *Term) hasFact() bool { return x.form == withFact || x.form == withExact }

// bare returns x without its facts.
func (x *Term) bare() *Term {
	for x.hasFact() {
		x = x.args[0]
	}
	return x
}

func (x *Term) is(op string) bool { return x.form == builtin && x.op == op }

func (x *Term) applies(name string) bool { return x.form == declared && x.op == name }

// Not returns the negation of p.
func (t *Terms) Not(p *Term) *Term {
	switch {
	case p.form == literal:
		return t.Bool(p == t.False)
	case p.is("not"):
		return p.args[0]
	}
	return t.make(builtin, "not", Bool, p)
}

// And returns the conjunction of ps.
func (t *Terms) And(ps ...*Term) *Term { return t.connect("and", t.True, t.False, ps) }

// Or returns the disjunction of ps.
func (t *Terms) Or(ps ...*Term) *Term { return t.connect("or", t.False, t.True, ps) }

// Implies returns p ⇒ q.
func (t *Terms) Implies(p, q *Term) *Term { return t.Or(t.Not(p), q) }

func byID(x, y *Term) int { return int(x.id - y.id) }

func (t *Terms) connect(op string, unit, zero *Term, ps []*Term) *Term {
	const flattenUpTo = 16 // longer chains stay shared, or a path condition would cost its length squared
	var room [flattenUpTo]*Term
	kept := room[:0]
	for _, p := range ps {
		switch {
		case p == zero:
			return zero
		case p.is(op) && len(p.args) < flattenUpTo:
			kept = append(kept, p.args...)
		case p != unit:
			kept = append(kept, p)
		}
	}
	slices.SortFunc(kept, byID)
	kept = slices.Compact(kept)
	for _, p := range kept {
		if p.is("not") {
			if _, clash := slices.BinarySearchFunc(kept, p.args[0], byID); clash {
				return zero
			}
		}
	}
	switch len(kept) {
	case 0:
		return unit
	case 1:
		return kept[0]
	}
	return t.make(builtin, op, Bool, kept...)
}

// Eq says that x and y are the same value. A NaN is the same as a NaN, and 0.0 is not -0.0.
func (t *Terms) Eq(x, y *Term) *Term {
	if x.id > y.id {
		x, y = y, x
	}
	switch {
	case x.bare() == y.bare():
		return t.True
	case x.form == literal && y.form == literal:
		return t.False
	case x == t.True:
		return y
	case x == t.False:
		return t.Not(y)
	}
	return t.make(builtin, "=", Bool, x, y)
}

// Ite returns x if p holds, else y.
func (t *Terms) Ite(p, x, y *Term) *Term {
	switch {
	case p == t.True || x == y:
		return x
	case p == t.False:
		return y
	case x.Sort == Bool && (x.form == literal || y.form == literal):
		return t.Or(t.And(p, x), t.And(t.Not(p), y))
	}
	return t.make(builtin, "ite", x.Sort, p, x, y)
}

// Select returns the item of Cells or of a Memory at an index.
func (t *Terms) Select(array, index *Term) *Term {
	for array.is("store") {
		same := array.args[1].bare() == index.bare()
		if same {
			return array.args[2]
		}
		if !t.differByConstant(index, array.args[1]) {
			break
		}
		array = array.args[0]
	}
	if array.Sort == Memory {
		return t.make(builtin, "select", Cells, array, index)
	}
	switch {
	case array.is(constantCells):
		return array.args[0]
	case array.isRun():
		return t.afterRun(array, index)
	}
	return t.make(builtin, "select", Int, array, index)
}

// differByConstant reports whether two terms, which are not the same, are literals or one term plus literals.
func (t *Terms) differByConstant(x, y *Term) bool {
	if x.form == literal || y.form == literal {
		return x.form == y.form
	}
	varying := func(sum *Term) *Term {
		if sum.is("+") && sum.args[0].form == literal {
			return sum.args[1]
		}
		return sum
	}
	return t.hasObjects && varying(x) == varying(y)
}

// Store returns the array with one item replaced.
func (t *Terms) Store(array, index, v *Term) *Term {
	if array.is("store") && array.args[1] == index {
		array = array.args[0]
	}
	if old := v.bare(); old.is("select") && old.args[0] == array && old.args[1] == index {
		return array
	}
	return t.make(builtin, "store", array.Sort, array, index, v)
}

const constantCells = "(as const (Array Int Int))"

func (t *Terms) zeros() *Term { return t.make(builtin, constantCells, Cells, t.Int(0)) }

func (t *Terms) unset() *Term { return t.make(builtin, constantCells, Cells, t.Int(unsetKind)) }
