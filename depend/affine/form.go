package affine

import (
	"cmp"
	"encoding/binary"
	"slices"

	"transcheck/ir"
	"transcheck/ir/linear"
	"transcheck/loopnest"
)

// A Form is a constant plus multiples of symbols. An invalid one says nothing about its value.
type Form = linear.Form[*Symbol]

// A Term is a multiple of a symbol.
type Term = linear.Term[*Symbol]

var invalid = linear.Invalid[*Symbol]()

// maxTerms keeps long chains of sums from costing quadratic time. A longer form becomes one unknown.
const maxTerms = 32

// usable reports whether f is valid, and short enough to keep as the value of something.
func usable(f Form) bool { return f.Valid() && len(f.Terms) <= maxTerms }

// A Kind says what a symbol stands for.
type Kind uint8

// The kinds.
const (
	Input      Kind = iota // the value on entry of a parameter, a global or a member; or a value read outside all loops
	Counter                // how many iterations of a loop came before this one
	Carried                // a variable's value at the head of a loop that changes it
	Derived                // a function of other symbols that linear constraints define: min, max, a quotient
	Product                // a product of forms
	Address                // &x
	Allocation             // the result of a `new` or a malloc
	Unknown                // anything else
)

// A Symbol is an integer that stays the same throughout one iteration of the loop at depth Level around the
// statement in question, or throughout the call if Level is 0. Values of other types are symbols too, about
// which nothing is known.
type Symbol struct {
	Kind  Kind
	Level int
	// InCycle says that an irreducible cycle may change it within that iteration, though not while an inner loop runs.
	InCycle bool
	Var     *ir.Var  // the variable whose value or address it is, if any
	Source  *ir.Expr // an expression with this value, for messages; nil for a counter

	id       int32
	typ      *ir.Type // nil for a plain integer
	op       ir.Op    // of a function of operands
	operands []Form
	facts    Condition // what always holds of it
	inexact  *ir.Expr  // if its facts allow values that it never has: the expression that is the cause

	node *ir.Node // after which a variable has this value, if that is its origin

	// Of a Carried symbol, once resolved. If steps is set, each iteration adds increment to it, which the loop does not
	// change. Unless it wraps, its value is then start + increment·counter, and step is increment if that is a constant.
	loop      *loopnest.Loop
	resolved  bool
	steps     bool
	wraps     bool
	start     Form
	increment Form
	step      int64
}

// isLinear reports whether a resolved symbol is start + increment·counter.
func (s *Symbol) isLinear() bool { return s.steps && !s.wraps }

// Equal reports whether s and t are one symbol.
func (s *Symbol) Equal(t *Symbol) bool { return s == t }

// Rank orders the terms of a form by the age of their symbols.
func (s *Symbol) Rank() int { return int(s.id) }

// Form returns s alone.
func (s *Symbol) Form() Form { return linear.Of(s) }

func constant(c int64) Form { return linear.Constant[*Symbol](c) }

// symbolOf returns the symbol that is all of f, or nil.
func symbolOf(f Form) *Symbol {
	s, _ := f.Atom()
	return s
}

// levelOf returns the depth of the innermost loop with which f varies.
func levelOf(f Form) (level int) {
	for _, t := range f.Terms {
		level = max(level, t.Atom.Level)
	}
	return level
}

// IsExact reports whether linear constraints say all that there is to say of f.
func IsExact(f Form) bool {
	return !slices.ContainsFunc(f.Terms, func(t Term) bool { return t.Atom.inexact != nil })
}

// appendKey appends bytes that only a form equal to f has.
func appendKey(b []byte, f Form) []byte {
	b = binary.AppendVarint(binary.AppendUvarint(b, uint64(len(f.Terms))), f.Const)
	for _, t := range f.Terms {
		b = binary.AppendVarint(binary.AppendVarint(b, int64(t.Atom.id)), t.Coef)
	}
	return b
}

// A Condition is a conjunction of linear constraints over symbols. The zero Condition is true.
type Condition struct {
	Zero    []Form
	NonNeg  []Form
	Choices [][]Condition // of each, one holds
	// Inexact, if not nil, is an expression for which the constraints are weaker than the truth.
	Inexact *ir.Expr
}

func nonNeg(forms ...Form) Condition { return Condition{NonNeg: forms} }

func zero(f Form) Condition { return Condition{Zero: []Form{f}} }

func either(options ...Condition) Condition { return Condition{Choices: [][]Condition{options}} }

func (c Condition) and(d Condition) Condition {
	c.Zero = append(slices.Clip(c.Zero), d.Zero...)
	c.NonNeg = append(slices.Clip(c.NonNeg), d.NonNeg...)
	c.Choices = append(slices.Clip(c.Choices), d.Choices...)
	c.Inexact = cmp.Or(c.Inexact, d.Inexact)
	return c
}

// eachForm visits the forms in c, those of its choices too.
func (c Condition) eachForm(visit func(Form)) {
	for _, forms := range [][]Form{c.Zero, c.NonNeg} {
		for _, f := range forms {
			visit(f)
		}
	}
	for _, options := range c.Choices {
		for _, option := range options {
			option.eachForm(visit)
		}
	}
}
