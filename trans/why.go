package trans

import (
	"fmt"
	"slices"

	"transcheck/ctl"
	"transcheck/depend"
	"transcheck/ir"
	"transcheck/trans/pattern"
	"transcheck/trans/syntax"
)

// An Explanation says why a formula has its value at a node. It comes from the checker that decided it.
type Explanation struct {
	Details    []string
	Path       []*ir.Node         // a shortest path that shows it, along the edges; or the one node to blame
	Dependence *depend.Dependence // that makes a `dep` true
}

// An explainer follows a formula down to the part that decides it.
type explainer struct {
	*model
	env       ctl.Env
	metas     []*ir.Var // in scope
	start     *syntax.Formula
	from      *ir.Node
	macro     *syntax.Macro // the last one entered
	arbitrary uint64        // the slots that were given any value, since all fail alike
	Explanation
}

// explainFormula explains f at n. If env leaves f open, then no binding makes it hold.
func explainFormula(m *model, f *syntax.Formula, n *ir.Node, metas []*ir.Var, env ctl.Env) Explanation {
	q := &explainer{model: m, env: slices.Clone(env), metas: slices.Clone(metas), start: f, from: n}
	for f != nil {
		f, n = q.descend(f, n)
	}
	return q.Explanation
}

func (q *explainer) isOpen(f *syntax.Formula) bool {
	return ctl.Open(q.compiler.formula(f).Free(), q.env) != 0
}

func (q *explainer) holds(f *syntax.Formula, n *ir.Node) bool {
	return !q.isOpen(f) && q.checker.Holds(q.compiler.formula(f), n.ID, q.env)
}

// descend returns the part of f that accounts for its value, and where; or says what there is to say and returns nil.
func (q *explainer) descend(f *syntax.Formula, n *ir.Node) (*syntax.Formula, *ir.Node) {
	isTemporal := f.Op.IsTemporal()
	if q.isOpen(f) && (isTemporal || f.Op == ctl.Not) {
		q.arbitrary |= q.checker.Guess(q.compiler.formula(f), n.ID, q.env)
	}
	value := q.holds(f, n)
	switch {
	case f.Op == ctl.Not && !q.isOpen(f):
		return f.Args[0], n
	case f.Op == ctl.And && !value:
		l := q.compiler.formulaChecklist(f)
		if stop := l.firstFailure(q.checker, false, n, q.env); stop < len(l.clauses) {
			return l.clauses[stop].source, n
		}
	case f.Op == ctl.Or && value:
		return f.Args[slices.IndexFunc(f.Args, func(arg *syntax.Formula) bool { return q.holds(arg, n) })], n
	case f.Op == ctl.Implies && !value && !q.isOpen(f) && f.Args[1].Name != "node":
		return f.Args[1], n
	case f.Op == ctl.At && q.nodeOf(f.Var, q.env) != nil:
		return f.Args[0], q.nodeOf(f.Var, q.env)
	case f.Op == ctl.Exists && (value || f.Args[0].Op != ctl.At), f.Op == ctl.Forall && !value && !q.isOpen(f):
		return q.enter(f, n), n
	case f.Macro != nil && (shortcuts[f.Name] == nil || !f.Macro.Standard):
		if q.isPart(f) {
			q.Details = append(q.Details, fmt.Sprintf("because `%s` %s", f, verb(value)))
		}
		q.macro = f.Macro
		return f.Body, n
	}
	if a, ok := q.compiler.formula(f).Predicate().(*atom); ok && a.explain != nil {
		if own := a.explain(a.ask(q.model, n.ID, q.env)); own.Details != nil {
			q.Details = append(q.Details, own.Details...)
			q.Path = own.Path
			q.Dependence = own.Dependence
			return nil, nil
		}
	}
	q.conclude(f, n, value, isTemporal && !q.isOpen(f))
	return nil, nil
}

// isPart reports whether f says more than the formula that the explainer started from.
func (q *explainer) isPart(f *syntax.Formula) bool {
	whole := q.start
	for whole.Op == ctl.Not || whole.Op == ctl.At {
		whole = whole.Args[0]
	}
	return f != whole
}

// enter binds a quantifier's variable to the value that decides it, if one does.
func (q *explainer) enter(f *syntax.Formula, n *ir.Node) *syntax.Formula {
	q.metas, q.env[f.Var.ID] = append(q.metas[:min(len(q.metas), int(f.Var.ID))], f.Var), nil
	body := q.compiler.formula(f.Args[0])
	if f.Op == ctl.Forall {
		body = q.compiler.negation(body)
	}
	if !q.isOpen(f) {
		q.checker.Example(body, n.ID, q.env)
	}
	return f.Args[0]
}

func verb(holds bool) string {
	if holds {
		return "holds"
	}
	return "fails"
}

// conclude describes the part that cannot be taken further apart.
func (q *explainer) conclude(f *syntax.Formula, n *ir.Node, value, hasPath bool) {
	lowered := q.compiler.formula(f)
	mentioned := slices.DeleteFunc(slices.Clone(q.metas), func(meta *ir.Var) bool {
		return !slices.Contains(lowered.Free(), varOf(meta)) || q.arbitrary&(1<<meta.ID) != 0
	})
	trace := ctl.Trace{Nodes: []ctl.Node{n.ID}}
	if hasPath {
		trace = q.checker.Trace(lowered, n.ID, q.env)
	}
	for _, id := range trace.Nodes {
		q.Path = append(q.Path, q.fn.Nodes[id])
	}
	if trace.Back {
		slices.Reverse(q.Path)
	}
	switch {
	case len(q.Path) > 1:
		q.Details = append(q.Details, describePath(q.Path, trace.Cycle)...)
	case lowered.IsRigid() && len(f.Args) > 0 && f.Macro == nil && q.macro != nil && q.macro.Doc != "":
		// The macro's comment says more than a formula that cannot be taken apart.
		q.Path, q.Details = nil, append(q.Details, fmt.Sprintf("`%s` means: %s", q.macro.Name, q.macro.Doc))
	case lowered.IsRigid():
		q.Path = nil
		if q.isPart(f) {
			q.Details = append(q.Details, fmt.Sprintf("because `%s` %s", f, verb(value)))
		}
	case q.isPart(f) || n != q.from:
		q.Details = append(q.Details, fmt.Sprintf("`%s` %s at %s", f, verb(value), describeNode(n)))
	case hasPath:
		q.Details = append(q.Details, describeWithoutPath(f, value))
	}
	q.Details = append(q.Details, withLine(mentioned, q.env)...)
}

var (
	somePathOps = []ctl.Op{ctl.EX, ctl.EY, ctl.EU, ctl.EW, ctl.ES, ctl.EF, ctl.EG, ctl.EO, ctl.EH}
	pastOps     = []ctl.Op{ctl.EY, ctl.AY, ctl.ES, ctl.AS, ctl.EO, ctl.AO, ctl.EH, ctl.AH, ctl.FollowedBy}
)

// describeWithoutPath accounts for a temporal formula whose trace is one node. Either that node is the example of an E
// or the counterexample to an A, or the value is a fact about all paths, which no single one can show.
func describeWithoutPath(f *syntax.Formula, value bool) string {
	direction := "from"
	if slices.Contains(pastOps, f.Op) {
		direction = "to"
	}
	switch {
	case slices.Contains(somePathOps, f.Op) == value:
		return fmt.Sprintf("`%s` %s because of this node alone", f, verb(value))
	case value:
		return fmt.Sprintf("`%s` holds: every path %s here satisfies it", f, direction)
	}
	return fmt.Sprintf("`%s` fails: no path %s here satisfies it", f, direction)
}

// withLine returns the line `with x = a`, for the metavariables whose values differ from their names.
func withLine(metas []*ir.Var, env ctl.Env) []string {
	var b Bindings
	for _, meta := range metas {
		if value := env[meta.ID]; value != nil && meta.Meta != ir.MetaBlock && pattern.Text(value) != meta.Name {
			b.Metas, b.Values = append(b.Metas, meta), append(b.Values, value)
		}
	}
	if len(b.Metas) == 0 {
		return nil
	}
	return []string{"with " + b.Text()}
}

func describeNode(n *ir.Node) string {
	if !isStatement(n) {
		return "the " + n.String()
	}
	return fmt.Sprintf("line %d, `%s`", n.Line, n)
}

// pathEnds is how many nodes are shown at each end of a long path.
const pathEnds = 5

func describePath(path []*ir.Node, cycle bool) []string {
	lines := []string{"on this path:"}
	if cycle {
		lines[0] = "on this path, which goes round for ever:"
	}
	for i, n := range path {
		switch {
		case len(path) > 2*pathEnds+1 && i == pathEnds:
			lines = append(lines, fmt.Sprintf("  … %d more", len(path)-2*pathEnds))
		case len(path) > 2*pathEnds+1 && i > pathEnds && i < len(path)-pathEnds:
		case isStatement(n):
			lines = append(lines, fmt.Sprintf("  line %d: %s", n.Line, n))
		default:
			lines = append(lines, "  "+n.String())
		}
	}
	return lines
}
