package trans

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"strings"

	"transcheck/depend"
	"transcheck/ir"
	"transcheck/trans/pattern"
	"transcheck/trans/syntax"
)

// ErrUndecided is in the chain of each error that says that a run was stopped, and not that the input is bad:
// its budget ran out, or a `repeat` does not settle.
var ErrUndecided = errors.New("undecided")

type undecided struct{ error }

func (undecided) Is(target error) bool { return target == ErrUndecided }

// A Result is what a run found or did.
type Result struct {
	Program  *ir.Program // of Apply: the rewritten copy
	Rewrites []Match     // of Apply, in order; their nodes are those of Program
	Matches  []Match     // of Match and Check
	Count    int         // of either, listed or not

	// Restated has the index of each function in which Apply gave a loop another form before it rewrote that.
	Restated map[int]bool

	// CutShort names the rules that have more matches than Options.Summarize lets Match list. Count leaves those out.
	CutShort []string

	// Refusals explains places in the given program where a rule fits but does not hold. Match considers each node
	// that fits a first action. Apply leaves out those that are plainly not what the rule is about. If several rules
	// have rewritten something, it keeps only those of the loop rules that it ran outside any `repeat` or `or`.
	Refusals    []Refusal
	Refused     int      // how many there are, explained or not; counted only if Options.Explain is set
	Unexplained int      // how many rules Options.Brief has left without an account
	Sought      []Sought // if nothing matched: the rules that found nothing to refuse either
}

// A Match is a place where a rule or a formula holds.
type Match struct {
	Rule string       // empty for a formula
	Case *syntax.Case // nil for a formula
	Func *ir.Func
	Node *ir.Node // of the first action
	Bindings
	Was ir.Stmt // what the node held before any rewrite by this match
	// Assumes is what a rewrite rests on beyond the graph, which a writer must test. Only Apply sets it.
	Assumes ir.Assumptions
	// Conditions must hold before the loop that a rewrite changes, and a writer must test them too. Only Apply sets it.
	Conditions []depend.Condition
	// Touched holds the origin of the node of each action. Only Apply sets it.
	Touched []int32
}

// Bindings gives metavariables their values, which are those of package pattern.
type Bindings struct {
	Metas  []*ir.Var
	Values []any // nil for a metavariable that is not bound
}

// All returns the name and the text of each metavariable that is bound.
func (b Bindings) All() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for i, meta := range b.Metas {
			if b.Values[i] != nil && !yield(meta.Name, pattern.Text(b.Values[i])) {
				return
			}
		}
	}
}

// Value returns the value of the metavariable with that name, or nil.
func (b Bindings) Value(name string) any {
	for i, meta := range b.Metas {
		if meta.Name == name {
			return b.Values[i]
		}
	}
	return nil
}

// Text returns the bindings as `x = a, e = b + 1`.
func (b Bindings) Text() string {
	var parts []string
	for name, text := range b.All() {
		parts = append(parts, name+" = "+text)
	}
	return strings.Join(parts, ", ")
}

// compareText orders two bindings by the text of their values.
func compareText(a, b Bindings) int {
	for i := range min(len(a.Values), len(b.Values)) {
		if !pattern.Equal(a.Values[i], b.Values[i]) {
			if order := cmp.Compare(pattern.Text(a.Values[i]), pattern.Text(b.Values[i])); order != 0 {
				return order
			}
		}
	}
	return cmp.Compare(len(a.Values), len(b.Values))
}

// Sought says what a rule looked for in vain.
type Sought struct {
	Rule     string
	Patterns []string // of the first action of each case
	Bound    bool     // it ran only under the bindings of a `match` strategy
	Line     int      // to which the search was confined, or 0
}

func (s Sought) String() string {
	if s.Bound {
		return s.Rule + " holds nowhere under the bindings that `match` gives it, if there are any"
	}
	where := "nothing in the program"
	if s.Line > 0 {
		where = fmt.Sprintf("nothing on line %d", s.Line)
	}
	return fmt.Sprintf("%s looks for %s, and %s fits", s.Rule, quoteEach(s.Patterns), where)
}

func quoteEach(texts []string) string { return "`" + strings.Join(texts, "` or `") + "`" }
