package region

// Planning walks the replacement once, in source order, and appends a draft for each node that it needs. An edge
// whose target is not yet known stays open, and is patched when the next draft is added. Those still open at the end
// leave the region. The graph is not changed, so a plan that fails costs nothing to undo.

import (
	"fmt"
	"slices"

	"transcheck/ctl"
	"transcheck/ir"
	"transcheck/ir/bounds"
	"transcheck/trans/pattern"
	"transcheck/trans/syntax"
)

// A Plan is a replacement, laid out in source order and typed.
type Plan struct {
	fn     *ir.Func
	entry  *ir.Node
	exits  [2]*ir.Node
	old    []*ir.Node
	tests  []*ir.Node // of the loops that the pattern names
	drafts []draft

	loops     []plannedLoop
	firstLoop bounds.Range // of the old statements, if they start with one
}

// A draft is a node that is planned and not yet in the graph.
type draft struct {
	ir.Stmt
	form    ir.Form
	succ    [2]int   // indices of drafts, or the exits below
	origin  *ir.Node // the old node that it stands for
	reuse   bool     // it may be written into that node, which then keeps its name, its comments and its place
	written bool     // the replacement has it as a simple statement
}

// The edges that leave a plan.
const (
	toFirstExit = -1 - iota
	toSecondExit
	toFuncExit
)

// exitNode returns the target of toFirstExit or toSecondExit.
func exitNode(exits [2]*ir.Node, to int) *ir.Node {
	if to == toSecondExit {
		return exits[1]
	}
	return exits[0]
}

// An edge is a slot of a draft's succ that has no target yet.
type edge struct{ draft, slot int }

// A planner lays out one replacement.
type planner struct {
	graph  *Graph
	region *Region
	fill   Filler
	env    []any

	drafts   []draft
	open     []edge // these lead to the next draft
	loops    []plannedLoop
	branches []int // the drafts that are the conditions of its `if`s and `while`s
	copied   int   // the statements that `each` has made

	emptyLoops []int        // the drafts that start loops with an empty range; see plan_empty.go
	omitted    map[int]bool // the indices in emptyLoops of those that are left out

	// How many statements of each form the replacement writes out, and how many of them have been laid out.
	explicit, met [syntax.Copies + 1]int
}

// A Filler fills in and types a simple statement.
type Filler func(s *syntax.Stmt, env []any) (ir.Stmt, error)

// Plan lays out the statements that are to replace a region. It fails if they are ill-typed or too many.
func (g *Graph) Plan(r *Region, list []*syntax.Stmt, env []any, fill Filler) (*Plan, error) {
	p := &planner{graph: g, region: r, fill: fill, env: env}
	if err := p.layOut(list); err != nil {
		return nil, err
	}
	if dead := p.deadStarts(); len(dead) > 0 {
		*p = planner{graph: g, region: r, fill: fill, env: env, omitted: dead}
		if err := p.layOut(list); err != nil {
			return nil, err
		}
	}
	if len(p.drafts) == 0 {
		p.add(ir.Stmt{Kind: ir.Skip}, ir.Plain, r.Entry, true)
	}
	last := p.drafts[len(p.drafts)-1]
	switch branches := last.Kind == ir.Cond && last.succ[1] == toSecondExit; {
	case branches && r.Exits[1] == nil:
		return nil, fmt.Errorf("`%s` has two edges, and what it replaces has one", last.Stmt)
	case !branches && r.Exits[1] != nil:
		return nil, fmt.Errorf("the pattern ends in a condition, and the replacement does not")
	}
	p.simplifyBounds()
	plan := &Plan{fn: g.Func, entry: r.Entry, exits: r.Exits, old: slices.Clone(r.Nodes), drafts: p.drafts, loops: p.loops}
	plan.tests = slices.Clone(r.explicit[syntax.While])
	for _, l := range r.loops {
		plan.tests = append(plan.tests, l.Test)
	}
	if len(r.loops) > 0 && (r.loops[0].Init == r.Entry || r.loops[0].Test == r.Entry) {
		plan.firstLoop = r.loops[0].Range()
	}
	if !plan.KeepsShape() {
		p.limitReuse()
		p.invertContinues()
	}
	return plan, nil
}

func (p *planner) layOut(list []*syntax.Stmt) error {
	p.count(list)
	if p.explicit[syntax.Copies] > 0 { // the names that `each` binds have slots past the rule's
		p.env = append(make([]any, 0, ctl.MaxSlots), p.env...)[:ctl.MaxSlots]
	}
	p.drafts = make([]draft, 0, len(p.region.Nodes))
	if loops := p.region.loops; len(loops) > 0 {
		for _, n := range loops[0].Prelude {
			p.add(n.Stmt, n.Form, n, true)
		}
	}
	err := p.sequence(list)
	p.graph.spend(len(p.drafts) + p.copied)
	return err
}

// limitReuse withdraws the reuse of nodes that would print badly. A node keeps its place among the braces of the
// source text. So an old `if` or `while` would bring a block that may no longer fit, and a node that followed a `for`
// would stand outside the loop that it now belongs to.
func (p *planner) limitReuse() {
	for _, at := range p.branches {
		p.drafts[at].reuse = false
	}
	place := positions(p.region.Nodes)
	for _, l := range p.loops {
		if step := p.drafts[l.next]; step.reuse {
			for at := l.init; at < l.next; at++ {
				p.drafts[at].reuse = p.drafts[at].reuse && place[p.drafts[at].origin] < place[step.origin]
			}
		}
	}
}

// invertContinues makes `if !c { rest }` of each `if c { continue }; rest` that no longer leads to a step, and would
// print as a goto.
func (p *planner) invertContinues() {
	for at := range p.drafts {
		d := &p.drafts[at]
		if d.Kind != ir.Cond || d.origin.Kind != ir.Cond || d.origin.Succ[0].Form != ir.ForStep {
			continue
		}
		then, otherwise := d.succ[0], d.succ[1]
		if otherwise == at+1 && then != otherwise && (then < 0 || then > at && p.drafts[then].form != ir.ForStep) {
			d.Src = d.Src.Negation()
			d.succ = [2]int{otherwise, then}
			d.form = ir.Plain
			d.reuse = false
		}
	}
}

func (p *planner) count(list []*syntax.Stmt) {
	for _, s := range list {
		p.explicit[s.Form]++
		p.count(s.Body)
		p.count(s.Else)
	}
}

// add appends a draft, and leads the open edges to it. Its own first edge is then the open one.
func (p *planner) add(s ir.Stmt, form ir.Form, origin *ir.Node, reuse bool) int {
	at := len(p.drafts)
	p.close(at)
	p.drafts = append(p.drafts, draft{Stmt: s, form: form, succ: [2]int{toFirstExit, toFirstExit}, origin: origin, reuse: reuse})
	p.open = append(p.open, edge{at, 0})
	if s.Kind == ir.Return {
		p.close(toFuncExit)
	}
	return at
}

// close gives the open edges their target.
func (p *planner) close(to int) {
	for _, e := range p.open {
		p.drafts[e.draft].succ[e.slot] = to
	}
	p.open = nil
}

func (p *planner) sequence(list []*syntax.Stmt) error {
	for _, s := range list {
		var err error
		switch s.Form {
		case syntax.Simple:
			err = p.simple(s)
		case syntax.Named:
			err = p.named(s)
		case syntax.For:
			err = p.forLoop(s)
		case syntax.While:
			err = p.whileLoop(s)
		case syntax.If:
			err = p.branch(s)
		case syntax.Copies:
			err = p.copies(s)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// origin returns the node that the next statement of a form stands for: its counterpart, if the pattern writes
// out as many of that form as the replacement does, and else the region's entry.
func (p *planner) origin(form syntax.StmtForm) (n *ir.Node, reuse bool) {
	nth, old := p.met[form], p.region.explicit[form]
	p.met[form]++
	if len(old) == p.explicit[form] && nth < len(old) {
		return old[nth], true
	}
	return p.region.Entry, false
}

// value fills an expression in. What the replacement itself computes is simplified.
func (p *planner) value(e *ir.Expr) (*ir.Expr, error) {
	typed := pattern.Typed(e, p.env)
	switch {
	case typed == nil:
		return nil, fmt.Errorf("`%s` is ill-typed", pattern.Fill(e, p.env))
	case e.Op == ir.OpVar:
		return typed, nil
	case e.Op == ir.OpIndex || e.Op == ir.OpAnd || e.Op == ir.OpOr:
		return simplifyOperands(e, typed), nil
	}
	return bounds.Facts{}.Simplify(typed), nil
}

// simplifyOperands simplifies those operands or subscripts of a filled expression that the replacement computes.
func simplifyOperands(written, filled *ir.Expr) *ir.Expr {
	if len(written.Args) != len(filled.Args) {
		return filled
	}
	at := -1
	made := filled.MapArgs(func(arg *ir.Expr) *ir.Expr {
		at++
		if written.Args[at].Op == ir.OpVar {
			return arg
		}
		return bounds.Facts{}.Simplify(arg)
	})
	if made.Op == ir.OpAnd {
		if at := slices.IndexFunc(made.Args, ir.BoolConst(true).Equal); at >= 0 {
			return made.Args[1-at]
		}
	}
	return made
}

// number fills in an expression that must come to an int literal.
func (p *planner) number(e *ir.Expr) (int64, error) {
	value, err := p.value(e)
	if err != nil {
		return 0, err
	}
	value = bounds.Facts{}.Simplify(value)
	if value.Op != ir.OpConst || value.Type != ir.IntType {
		return 0, fmt.Errorf("`%s` is `%s`, which is not a constant int", e, value)
	}
	return value.Int(), nil
}

func (p *planner) simple(s *syntax.Stmt) error {
	made, err := p.fill(s, p.env)
	if err == nil && s.Stmt.Dst != nil && s.Stmt.Dst.Op == ir.OpIndex {
		made.Dst = simplifyOperands(s.Stmt.Dst, made.Dst)
	}
	origin, reuse := p.origin(syntax.Simple)
	p.addSimple(made, origin, reuse)
	p.drafts[len(p.drafts)-1].written = true
	return err
}

func (p *planner) addSimple(s ir.Stmt, origin *ir.Node, reuse bool) {
	form := ir.Plain
	if s.Kind == ir.Cond && origin.Kind == ir.Cond {
		form = origin.Form
	}
	at := p.add(s, form, origin, reuse)
	if s.Kind == ir.Cond {
		p.drafts[at].succ[1] = toSecondExit
	}
}

func (p *planner) condition(e *ir.Expr) (ir.Stmt, error) {
	cond, err := p.value(e)
	if err != nil {
		return ir.Stmt{}, err
	}
	return ir.CheckStmt(p.graph.Func.Signature, ir.Stmt{Kind: ir.Cond, Src: cond})
}

func (p *planner) whileLoop(s *syntax.Stmt) error {
	cond, err := p.condition(s.Stmt.Src)
	if err != nil {
		return err
	}
	origin, reuse := p.origin(syntax.While)
	head := p.add(cond, ir.While, origin, reuse)
	p.branches = append(p.branches, head)
	err = p.sequence(s.Body)
	p.close(head)
	p.open = []edge{{head, 1}}
	return err
}

func (p *planner) branch(s *syntax.Stmt) error {
	cond, err := p.condition(s.Stmt.Src)
	switch {
	case err != nil:
		return err
	case s.Stmt.Src.Op != ir.OpVar && p.isKnown(cond.Src):
		return p.sequence(s.Body)
	case s.Stmt.Src.Op == ir.OpVar || cond.Src.Op != ir.OpConst: // the program's own constant tests stay
	case cond.Src.Bits != 0:
		return p.sequence(s.Body)
	default:
		return p.sequence(s.Else)
	}
	origin, reuse := p.origin(syntax.If)
	at := p.add(cond, ir.Plain, origin, reuse)
	p.branches = append(p.branches, at)
	if err := p.sequence(s.Body); err != nil {
		return err
	}
	fromThen := p.open
	p.open = []edge{{at, 1}}
	err = p.sequence(s.Else)
	p.open = append(p.open, fromThen...)
	return err
}
