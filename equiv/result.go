// Package equiv decides whether one program is correct for another: whether, for each function and each input on
// which the original does not go wrong, the new program does not go wrong and has the same outcome.
//
//	result, err := equiv.Test(ctx, before, after, equiv.Options{})
//	if result.Verdict == equiv.Different {
//		fmt.Println(result.Difference.Input, result.Difference.Lines())
//	}
//
// [Test] runs both programs on generated inputs. [Prove] also looks for a proof, with an SMT solver, and given a
// [History] may prove a series of rewrites one at a time. Work is counted in steps and in the solver's own units, so the same
// options and solver give the same result on every machine.
package equiv

import (
	"transcheck/ir"
	"transcheck/solver"
)

// A Verdict answers whether the new program is correct for the original.
type Verdict uint8

// The verdicts, from the worst to the best.
const (
	Different Verdict = iota + 1 // there is an input that shows it
	Unknown                      // no valid run reached the changed code, or the runs cannot tell
	Tested                       // runs that reached the changed code found no difference
	Proved                       // for all inputs
)

func (v Verdict) String() string {
	return [...]string{"", "different", "unknown", "tested", "proved"}[v]
}

// MarshalText gives the verdict's name.
func (v Verdict) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// Options say how hard to look.
type Options struct {
	// Func, if not empty, is the only function to compare, with all that it calls. NewFunc is its name in the new
	// program, if that is another.
	Func, NewFunc string

	Seed uint64
	// Budget is the steps to spend on runs, shared among the functions. Zero means a quick check whose cost is linear
	// in the functions that are affected. Confirming and shrinking a difference comes on top.
	Budget int
	// Thorough spends a larger default budget on many more runs, and steers them to branches that chance misses.
	Thorough bool
	// Patience is the further steps that a run gets when it is cut off after the two have parted, and also bounds the
	// work of shrinking. Zero means 20 million.
	Patience int
	// Solver answers the questions of proofs. If it is nil, it is z3 or cvc5 from PATH; solver.None turns proofs off.
	Solver solver.Solver
	// History, if not nil, helps [Prove].
	History History
}

// A Result is a verdict and its grounds.
type Result struct {
	Verdict    Verdict
	Difference *Difference // if Different
	Reason     string      // if Unknown
	// InDoubt, if Unknown, says that something speaks against one of the functions, or against the program as a whole.
	InDoubt bool
	// Doubtful, if Unknown, may be an input on which the runs differ, though only by a guess that Reason names.
	Doubtful *Difference
	// NoSolver says how to get proofs, if one was wanted and there is no solver.
	NoSolver string
	Coverage
	Funcs []*FuncResult // the functions that changed or use something that did, in the original's order
}

// Coverage says how much the runs have shown.
type Coverage struct {
	Runs    int `json:"runs"`    // on which the two programs agreed
	Skipped int `json:"skipped"` // inconclusive runs: the original went wrong, or a run met a limit
	Changed int `json:"changed"` // nodes of either version that have no twin in the other
	Reached int `json:"reached"` // those of them that a run which agreed has executed
}

// A FuncResult is the part of a result that concerns one function.
type FuncResult struct {
	Funcs   [2]*ir.Func // by side
	Verdict Verdict
	Reason  string // if Unknown
	// InDoubt, if Unknown, says that something speaks against the new version, such as runs that differ by a guess.
	// Otherwise the runs have only failed to reach its changes.
	InDoubt bool
	Coverage
	Missed [2][]*ir.Node // the changed nodes that were not reached

	Relation []Link // if Proved in one piece
	Method   string // if Proved with the help of a History: how, as "in 3 steps"
	Unproved string // if a proof was tried and failed, the obligation that was left
}

// A Link joins a node of each version in a proof. The two come to these nodes together, in states of which the facts
// hold. In loops whose iterations were reordered, the facts say instead which runs of the nodes correspond.
type Link struct {
	Nodes     [2]*ir.Node
	Facts     []string // a variable of the new version has a prime, unless it is a parameter that never changes
	Reordered bool
}

// sum sets the verdict and the coverage from those of the functions.
func (r *Result) sum() {
	r.Verdict = Proved
	r.Reason = ""
	r.Coverage = Coverage{}
	for _, f := range r.Funcs {
		if f.Verdict < r.Verdict {
			r.Verdict, r.Reason = f.Verdict, f.Reason
		}
		r.InDoubt = r.InDoubt || f.InDoubt
		r.Runs, r.Skipped = r.Runs+f.Runs, r.Skipped+f.Skipped
		r.Changed, r.Reached = r.Changed+f.Changed, r.Reached+f.Reached
	}
}
