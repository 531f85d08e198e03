package ir

import (
	"slices"
	"strconv"
)

// A Parallel is the mark on the test of a counted loop whose iterations may run at once. It is immutable.
//
// It is a promise that the graph does not depend on: the interpreter runs the iterations in order, so dropping a mark is
// always right. The promise is that no iteration writes memory which another reads or writes, but for the index and
// the variables of the Clauses, and that the outcome is the same in any order with those variables treated as OpenMP
// treats them. Package equiv tests it.
type Parallel struct {
	Clauses []Clause
	// NeedsIteration says that the Last variables have unspecified values after a loop with no iteration, as in OpenMP.
	// Otherwise they stay as they were.
	NeedsIteration bool
}

// A Clause gives each iteration its own copy of a variable.
type Clause struct {
	Var  *Var
	Role Role
	Op   Op    // of a Reduce
	Step int64 // of a Linear; for a pointer in elements
}

// A Role says how the copies of a variable start, and what becomes of them. A variable may be both First and Last.
type Role uint8

// The roles.
const (
	Private Role = iota // each copy starts unset, and the variable stays as it was
	First               // each starts with the variable's value
	Last                // the variable gets the last iteration's copy
	Linear              // each starts with the variable's value, plus Step for each earlier iteration; also Last
	Reduce              // each starts with the identity of Op, and is combined into the variable by Op
)

// RoleNames has the word for each role in a program's text.
var RoleNames = [...]string{Private: "private", First: "first", Last: "last", Linear: "linear", Reduce: "reduce"}

// ReductionOps lists the operators that a Reduce may have.
var ReductionOps = []Op{OpAdd, OpMul, OpMin, OpMax, OpBitAnd, OpBitOr, OpBitXor}

// CanReduce reports whether c has an operator that suits its variable: a number, or an array of numbers of a fixed size.
func (c Clause) CanReduce() bool {
	_, hasSize := c.Var.Type.Size()
	t := c.Var.Type.Element()
	isArithmetic := c.Op == OpAdd || c.Op == OpMul || c.Op == OpMin || c.Op == OpMax
	return hasSize && slices.Contains(ReductionOps, c.Op) && (t.IsInteger() || t.IsFloat() && isArithmetic)
}

// Has reports whether a clause gives v that role.
func (p *Parallel) Has(v *Var, role Role) bool {
	return slices.ContainsFunc(p.Clauses, func(c Clause) bool { return c.Var == v && c.Role == role })
}

// Names reports whether a clause is about v.
func (p *Parallel) Names(v *Var) bool {
	return slices.ContainsFunc(p.Clauses, func(c Clause) bool { return c.Var == v })
}

// Same reports whether two marks, which may be nil, say the same of variables that correspond.
func (p *Parallel) Same(q *Parallel, correspond func(v, w *Var) bool) bool {
	if p == nil || q == nil {
		return p == q
	}
	return p.NeedsIteration == q.NeedsIteration && slices.EqualFunc(p.Clauses, q.Clauses, func(c, d Clause) bool {
		return c.Role == d.Role && c.Op == d.Op && c.Step == d.Step && correspond(c.Var, d.Var)
	})
}

// Append adds the mark as it follows a loop's header, with a space before it. A nil mark adds nothing.
func (p *Parallel) Append(b []byte) []byte {
	if p == nil {
		return b
	}
	b = append(b, " parallel"...)
	for i, c := range p.Clauses {
		if i > 0 && c.Role != Linear && c.Role == p.Clauses[i-1].Role && c.Op == p.Clauses[i-1].Op {
			b = append(b[:len(b)-len(")")], ", "...)
		} else if c.Role == Reduce {
			b = append(b, " reduce("+c.Op.String()+": "...)
		} else {
			b = append(b, " "+RoleNames[c.Role]+"("...)
		}
		b = c.Var.Ref.Append(b)
		if c.Role == Linear {
			b = strconv.AppendInt(append(b, ": "...), c.Step, 10)
		}
		b = append(b, ')')
	}
	return b
}

// HasParallel reports whether a node of f is marked as parallel.
func (f *Func) HasParallel() bool {
	return slices.ContainsFunc(f.Nodes, func(n *Node) bool { return n.Parallel != nil && !n.Removed })
}
