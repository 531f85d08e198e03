// Package reorder proves the rules that change the order of a loop nest's iterations.
//
//	result := reorder.Case(ctx, session, c) // n: for i := lo to hi as h { body } => for i := hi downto lo { body } …
//	fmt.Println(result.Err, result.Argument)
//
// An instance is one run of a block, named by the values of the pattern's indices. The proof shows that the replacement
// has exactly the pattern's instances (bijection.go), that the condition lets any two commute whose order changes
// (order.go), that the indices end as they did or are dead (indices.go), and that no bound can newly fault (faults.go).
// Steps, sizes and bounds are unknown throughout. What the predicates promise is in axioms.go, and
// docs/proofs-reorder.md says why all this suffices. A rule may also move a block's data into a buffer (storage.go).
//
// Limits: both sides are made of counted loops, conditions that no block changes, assignments to indices, and blocks.
// Integers are mathematical.
package reorder

import (
	"context"
	"errors"
	"slices"
	"strings"

	"transcheck/prove/internal/facts"
	"transcheck/prove/proof"
	"transcheck/trans/syntax"
)

// The obligations.
const (
	Shape    proof.Name = "shape"    // the loops have fixed ranges, and the blocks see nothing but their indices change
	Within   proof.Name = "within"   // each new instance is an old one
	Once     proof.Name = "once"     // none runs twice
	Complete proof.Name = "complete" // each old instance is a new one
	Order    proof.Name = "order"    // two instances whose order changes are independent
	Private  proof.Name = "private"  // no other iteration comes between the store to a private variable and its use
	Index    proof.Name = "index"    // whatever reads an index outside its loop finds the old value
	Faults   proof.Name = "faults"   // what the new headers evaluate, the old ones did
	Extent   proof.Name = "extent"   // each subscript of a buffer is in range
	Loaded   proof.Name = "loaded"   // each cell of a copy has been loaded, from the element that it stands for
	Stored   proof.Name = "stored"   // a cell that a block may change is stored back
)

// Takes reports whether both sides of a case are nests of counted loops, and its condition asks about dependences or
// its replacement has a buffer.
func Takes(c *syntax.Case) bool {
	r := readRule(c)
	return r != nil && (r.asksAboutDependences() || r.storage != nil)
}

// MayTake is like Takes, for the cases that do not ask. Those can be proved only if they keep the order, as collapsing
// a nest does.
func MayTake(c *syntax.Case) bool {
	r := readRule(c)
	return r != nil && !r.asksAboutDependences() && r.storage == nil
}

func (r *rule) asksAboutDependences() bool {
	return slices.ContainsFunc(r.facts.Atoms, func(l facts.Literal) bool { return l.Dep != nil || l.Name == "components" })
}

// maxVariants bounds the parts into which a case is split.
const maxVariants = 32

var errVariants = errors.New("too many of its variables may or may not be the same")

// Case proves one case of a rule, which Takes or MayTake must accept.
func Case(ctx context.Context, session proof.Session, c *syntax.Case) *proof.Result {
	result := &proof.Result{Method: "by a bijection between iterations"}
	all := variants(c)
	if len(all) > maxVariants {
		result.Err = errVariants
		return result
	}
	asker := newAsker(ctx, session)
	for _, v := range all {
		more := prove(asker, v.rule)
		if len(all) > 1 && more.Err == nil {
			result.Argument = append(result.Argument, "where "+strings.Join(v.assumed, " and ")+":")
			for at, line := range more.Argument {
				more.Argument[at] = "  " + line
			}
		}
		result.Add(more)
		if result.Err != nil {
			break
		}
	}
	return result
}

// prove discharges the obligations of a rule in which it is known which variables are the same.
func prove(asker *asker, r *rule) *proof.Result {
	p := newProver(asker, r, nil)
	failed := p.run()
	switch {
	case failed != nil:
		p.result.Err = p.explain(failed)
	case p.machine.err != nil:
		p.result.Err = &proof.Failure{Name: Shape, Reason: p.machine.err.Error()}
	default:
		p.result.Reached = p.isReached()
		p.result.Argument = p.argument()
		p.result.Trusts = p.machine.axioms.predicates()
	}
	return p.result
}
