package depend

import (
	"transcheck/ir"
	"transcheck/ir/interp"
)

// A Verdict says whether the iterations of a loop may run at once.
type Verdict uint8

// The verdicts.
const (
	Unknown     Verdict = iota // none of the others could be shown
	Parallel                   // they may on every valid input, given private copies and exact reductions
	Conditional                // they may if some conditions hold
	Serial                     // on some input, the order of two iterations matters
)

func (v Verdict) String() string {
	return [...]string{"unknown", "parallel", "conditional", "serial"}[v]
}

// Parallelism is the verdict on one loop, with all that it rests on.
//
// If the verdict is Parallel, or is Conditional and the Conditions hold, then the number of iterations follows from
// values that are known when the loop starts. The iterations give the same outcome in any order, or at once, provided
// that each computes the Inductions from its own number, has its own copy of the Private variables and of the
// Scratch storage, and combines its updates of the Reductions with those of the others.
type Parallelism struct {
	Verdict Verdict
	Reason  string // one line, in the program's own names and notation

	Inductions []Induction // the index, if there is one, is first

	// These are set if the verdict is Parallel or Conditional.
	Conditions []Condition
	Private    []Private
	Reductions []Reduction
	// Scratch has pointers, as they are when the loop starts, to storage of which each iteration needs its own copy. Each
	// sets the same part before it reads any, and what the last leaves there may be read after the loop.
	Scratch []*ir.Expr

	// Blocker, if the verdict is Serial or Unknown, is a dependence that the loop may carry. It may be nil.
	Blocker *Dependence
	// Conflict is the witness of a Serial verdict.
	Conflict *Conflict
}

// An Induction is a variable to which each iteration adds the same amount.
type Induction struct {
	Var *ir.Var
	// Step is that amount, for a pointer in elements. It is 0 if the amount is not a constant.
	Step int64
	// By is the amount if it is not a constant, as it can be computed when the loop starts; or else nil.
	By *ir.Expr
	// Last says that its value may be read after the loop.
	Last bool
}

// A Private variable is one that each iteration writes before it reads. It may be an array or a structure, and it may
// be declared inside the loop.
type Private struct {
	Var *ir.Var
	// Last says that its value may be read after the loop. The last iteration then writes all that any other does.
	Last bool
	// Indirect says that the loop also reaches it other than by its name: a callee names it, or a pointer from before or
	// after the loop leads to it. Giving the name a new meaning, as an OpenMP clause does, is then not enough. If only callees
	// name it, Var is none of the function's.
	Indirect bool
}

// A Reduction is a place that several iterations update by one associative and commutative operator, and that they
// use in no other way. The rounding of a float one is among the loop's conditions. A sum or a product of int32 or int64
// is exact if its parts are computed in the unsigned type of that width; in the signed type they could overflow.
type Reduction struct {
	Target *ir.Expr // as an update names it: a variable, or an element such as h[x[i]]
	Op     ir.Op    // OpAdd (also for differences), OpMul, OpMin, OpMax, OpBitAnd, OpBitOr or OpBitXor
	// Indirect says that a callee makes some of the updates. Target may then be in the callee's names.
	Indirect bool
}

// A ConditionKind says what a Condition asks.
type ConditionKind uint8

// The kinds.
const (
	Holds    ConditionKind = iota // Test is true
	Apart                         // the two Ranges have no byte in common
	Distinct                      // no two rows of Ranges[0] have a byte in common
	Rounding                      // the user accepts that the float reduction into Target is done in another order
)

func (k ConditionKind) String() string {
	return [...]string{"holds", "apart", "distinct", "rounding"}[k]
}

// A Condition is one thing on which a Conditional verdict rests.
//
// Its expressions are over the function's own variables. They are meant to be evaluated when control first comes to
// the loop's head, after the statement that starts the index. Their arithmetic is that of unbounded integers. They load
// only what the loop itself may load, but the loop may do so only under a test, or not at all if it has no iteration.
type Condition struct {
	Kind   ConditionKind
	Test   *ir.Expr // a bool, such as ld >= m
	Ranges []Range
	Target *ir.Expr
	Text   string // the condition in words, in the program's own notation
}

// A Range is the memory that a loop touches by way of one pointer or variable, or of one table of pointers.
type Range struct {
	Name string // as messages call it
	// Base is a pointer, such as p, l.out or &x. If Rows is set, it is one row as the loop names it, such as a[i],
	// and the range is made of all the rows that the loop uses.
	Base *ir.Expr
	Rows bool
	// Low and High are ints: the bytes touched lie from Base + Low up to, but not including, Base + High. Both are nil
	// if no formula bounds them, as for b[at[i]]; a test would have to go through the subscripts.
	Low, High *ir.Expr
	Written   bool
}

// A Conflict is a run in which the order of two iterations of a loop matters.
type Conflict struct {
	// Input is for the loop's function. No two of its pointers lead into one object, unless the function orders or
	// subtracts them.
	Input *interp.Input
	// Steps, if not 0, says that the run was followed for only so many steps. It may never end.
	Steps int
	// Execution counts the times that the run has started the loop before, and Iterations those of its iterations that
	// came before each of the two.
	Execution  int
	Iterations [2]int
	Kind       Kind
	Medium     Medium
	Lines      [2]int32 // of the two statements
}
