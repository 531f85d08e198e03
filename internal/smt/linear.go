package smt

import (
	"slices"

	"transcheck/ir/linear"
)

// Substitute returns x with each term that is a key of with replaced, and simplified again. It adds what it has
// done to with, so later calls share the work. Its depth of recursion is the height of x.
func (t *Terms) Substitute(x *Term, with map[*Term]*Term) *Term {
	if made := with[x]; made != nil {
		return made
	}
	args := make([]*Term, len(x.args))
	for i, arg := range x.args {
		args[i] = t.Substitute(arg, with)
	}
	made := x
	if !slices.Equal(args, x.args) {
		made = t.remake(x, args)
	}
	with[x] = made
	return made
}

func (t *Terms) remake(x *Term, args []*Term) *Term {
	switch {
	case x.is("+"):
		return t.Add(args[0], args[1])
	case x.is("*"):
		return t.Mul(args[0], args[1])
	case x.is("<="):
		return t.Le(args[0], args[1])
	case x.is("="):
		return t.Eq(args[0], args[1])
	case x.is("not"):
		return t.Not(args[0])
	case x.is("and"):
		return t.And(args...)
	case x.is("or"):
		return t.Or(args...)
	case x.is("ite"):
		return t.Ite(args[0], args[1], args[2])
	}
	return t.make(x.form, x.op, x.Sort, args...)
}

// Any reports whether test holds of x or of some part of it.
func (x *Term) Any(test func(*Term) bool) bool {
	seen := map[*Term]bool{x: true}
	for work := []*Term{x}; len(work) > 0; {
		x, work = work[len(work)-1], work[:len(work)-1]
		if test(x) {
			return true
		}
		for _, arg := range x.args {
			if !seen[arg] {
				seen[arg] = true
				work = append(work, arg)
			}
		}
	}
	return false
}

// Choices returns the two values of an if-then-else, and nil for any other term.
func (x *Term) Choices() []*Term {
	if x.is("ite") {
		return x.args[1:]
	}
	return nil
}

// FloorDiv returns x divided by a positive number, rounded down.
func (t *Terms) FloorDiv(x *Term, by int64) *Term {
	if by == 1 {
		return x
	}
	if sum := x.Sum(); t.hasObjects && t.multipleOf(x, by) == t.True { // as an offset in bytes is
		quotient := t.Int(sum.Const / by)
		for _, part := range sum.Terms {
			quotient = t.Add(quotient, t.Mul(t.Int(part.Coef/by), part.Atom))
		}
		return quotient
	}
	return t.euclid("div", x, t.Int(by))
}

// A Sum is an integer term as a constant plus multiples of terms that are neither sums nor multiples.
type Sum = linear.Form[*Term]

// An Addend is one of the multiples in a Sum.
type Addend = linear.Term[*Term]

// Equal reports whether x and y are one term.
func (x *Term) Equal(y *Term) bool { return x == y }

// Rank orders the terms of a Sum as they were made.
func (x *Term) Rank() int { return int(x.id) }

// Sum returns x as a valid sum: a part whose numbers would overflow stays one term. Like Substitute, it recurses.
func (x *Term) Sum() Sum { return x.sum(map[*Term]Sum{}) }

func (x *Term) sum(known map[*Term]Sum) Sum {
	if s, ok := known[x]; ok {
		return s
	}
	s := linear.Invalid[*Term]()
	switch {
	case x.isInt64():
		s = linear.Constant[*Term](x.number.Int64())
	case x.is("+"):
		s = x.args[0].sum(known).Plus(1, x.args[1].sum(known))
	case x.is("*") && x.args[0].isInt64():
		s = x.args[1].sum(known).Times(x.args[0].number.Int64())
	}
	if !s.Valid() {
		s = linear.Of(x)
	}
	known[x] = s
	return s
}

// Total returns the term of a valid sum. Equal sums give the same term.
func (t *Terms) Total(s Sum) *Term {
	total := t.Int(0)
	for _, part := range s.Terms {
		total = t.Add(total, t.Mul(t.Int(part.Coef), part.Atom))
	}
	return t.Add(total, t.Int(s.Const))
}

// Slacks returns, for a conjunction of integer inequalities, terms that are all at least zero just when it holds.
// For any other formula it returns nil.
func (t *Terms) Slacks(p *Term) []*Term {
	var slacks []*Term
	switch {
	case p.is("<="):
		return []*Term{t.Sub(p.args[1], p.args[0])}
	case p.is("not") && p.args[0].is("<="):
		return []*Term{t.Sub(t.Sub(p.args[0].args[0], p.args[0].args[1]), t.Int(1))}
	case p.is("not") && p.args[0].is("or"):
		for _, arg := range p.args[0].args {
			slacks = append(slacks, t.Not(arg))
		}
		return t.Slacks(t.And(slacks...))
	case p.is("and"):
		for _, arg := range p.args {
			more := t.Slacks(arg)
			if more == nil {
				return nil
			}
			slacks = append(slacks, more...)
		}
	}
	return slacks
}
