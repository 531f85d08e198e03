// Package depend finds the dependences that forbid reordering a loop's iterations.
//
// In this loop each iteration reads what the one before it wrote:
//
//	for i := 1 to n - 1 { a[i] := a[i - 1] + 1 }
//
// [Analysis.Find] with the direction [Less] at that loop returns a flow dependence at distance 1, whose witness is
// i = 1 and i = 2 with n = 3. [List] gives every dependence of a program, and a verdict on each loop.
//
// The test is exact where subscripts, bounds and conditions are affine in the loops' indices and the parameters,
// with min, max, and division by constants. Whatever it cannot decide is a dependence that is not Exact. A
// dependence is any two accesses to one place, one of them a write, whether or not a third write lies between them.
// Two arrays with different names are taken not to overlap.
//
// A query goes through these files:
//   - access.go lists the accesses in the loops named, and groups them by array or scalar.
//   - query.go takes each pair within a group, unless the variable is private (private.go) or the two are updates of a
//     reduction (reduction.go).
//   - pair.go builds the linear constraints under which a pair is to one place, from the forms of package affine.
//   - refine.go adds those of each direction vector, and asks package omega for a solution.
//   - witness.go shrinks that solution to a small example, which explain.go puts into words.
//
// A verdict on a loop ([Analysis.Parallelism]) goes through these:
//   - inline.go puts each callee's statements in place of its call.
//   - verdict.go tests each pair of accesses as above, and conditions.go derives what would keep a pair apart.
//   - conflict.go runs the function to find a witness for a loop that is still undecided, under the tracer of trace.go.
package depend

import (
	"cmp"

	"transcheck/depend/affine"
	"transcheck/depend/omega"
	"transcheck/ir"
	"transcheck/ir/liveness"
	"transcheck/loopnest"
)

// DefaultBudget is the work that one query may do, in steps of about one arithmetic operation.
const DefaultBudget = 400_000_000

// Options configures an [Analysis].
type Options struct {
	// Live reports whether some path from a node reads a scalar before it is overwritten. If it is nil, the
	// analysis finds that out itself, with a pass over the function after each change.
	Live func(*ir.Var, *ir.Node) bool
	// Budget is the work for one query; zero means DefaultBudget. What is left untested counts as a dependence.
	Budget int
}

// An Analysis answers for one function. It belongs to one goroutine at a time.
// Making one takes a pass over the function. After that, a query costs what the loops that it names do.
type Analysis struct {
	fn        *ir.Func
	forest    *loopnest.Forest
	summaries *Summaries
	options   Options

	values   *affine.Values
	liveness *liveness.Analysis // made when first needed, and dropped on a change
	inlined  *inlined           // likewise
	searches int                // how many are under way: a caller of All may start another while it loops
	workspace
}

// A workspace is scratch memory, which may pass from one function's analysis to the next.
type workspace struct {
	solver  omega.Solver
	spare   *affine.System // one that no dependence refers to, for the next pair
	scratch omega.Set
}

// New returns an analysis of fn, a function of the program that summaries was made from or a rewritten copy.
func New(fn *ir.Func, forest *loopnest.Forest, summaries *Summaries, options Options) *Analysis {
	options.Budget = cmp.Or(options.Budget, DefaultBudget)
	values := affine.New(forest)
	return &Analysis{fn: fn, forest: forest, summaries: summaries, options: options, values: values}
}

// Changed must be called after the statement of n has changed. Dependences already returned stay as they were.
func (a *Analysis) Changed(n *ir.Node) {
	a.liveness, a.inlined = nil, nil
	a.values.Changed(n)
}

// Moved must be called after n was added, removed or put elsewhere by an edit that keeps the paths between the
// other nodes. Queries may then name only loops whose outermost loop no such edit has touched. After any other
// change to the edges, make a new Analysis.
func (a *Analysis) Moved(n *ir.Node) {
	a.liveness, a.inlined = nil, nil
	a.values.Moved(n)
}

// A Direction is a set of ways in which the iteration of a dependence's source compares with that of its sink.
type Direction uint8

// Less means that the source's index comes earlier, in the loop's own direction of travel.
const (
	Less Direction = 1 << iota
	Equal
	Greater
	Any = Less | Equal | Greater
)

func (d Direction) String() string {
	return [...]string{"none", "<", "=", "<=", ">", "!=", ">=", "*"}[d]
}

// mirrored returns the direction as seen from the other end.
func (d Direction) mirrored() Direction {
	return [...]Direction{0, Greater, Equal, Greater | Equal, Less, Less | Greater, Less | Equal, Any}[d]
}

// A Kind says which ends of a dependence write.
type Kind uint8

// The kinds.
const (
	Flow    Kind = iota // a write, then a read
	Anti                // a read, then a write
	Output              // two writes, or two events
	Control             // one end may keep the program from ever getting to what follows it
)

func (k Kind) String() string { return [...]string{"flow", "anti", "output", "control"}[k] }

// A Medium is what the two ends of a dependence share.
type Medium uint8

// The media.
const (
	Element  Medium = iota // an element of Var, which is an array, holds one, or is a pointer with subscripts
	Scalar                 // the variable Var
	Cell                   // what a pointer leads to
	Events                 // the order of `read` and `write`
	Progress               // whether the loop goes on
)

func (m Medium) String() string { return [...]string{"array", "scalar", "pointer", "io", "control"}[m] }

// isVariable reports whether a dependence through m has a Var.
func (m Medium) isVariable() bool { return m == Element || m == Scalar }

// A Dependence is two statement instances whose order matters.
type Dependence struct {
	Kind     Kind
	Medium   Medium
	Var      *ir.Var  // the array or the scalar, if it is one of those
	From, To *ir.Node // From runs first
	// FromExpr and ToExpr are the references, a call that makes them, or nil.
	FromExpr, ToExpr *ir.Expr
	// Direction has an entry for each loop around both ends, outermost first, and for each pair of siblings named.
	Direction []Direction
	// Exact says that the witness occurs, in a run that does not fault first.
	Exact bool
	// Reduction says that both ends update one integer sum, product, minimum or maximum, and so commute.
	Reduction bool
	// Testable says that the ends have different bases, which a test before the loop could show to be apart.
	Testable bool
	// Undecided, if not empty, says why no answer was reached, so that the dependence is only assumed.
	Undecided string

	ends     [2]access
	inexact  *ir.Expr // the expression because of which it is not exact
	liveOut  bool     // its scalar would be private, were it not read after the loop
	evidence *evidence
	distance []Distance
	witness  *Witness
}
