package region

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
	pieces []piece
}

// A piece is a node to be.
type piece struct {
	ir.Stmt
	form   ir.Form
	succ   [2]int   // indices of pieces, or the ways out below
	origin *ir.Node // the node that it stands for
	isHeir bool     // it may take over that node
}

// The ways out of a plan.
const (
	toFirstExit = -1 - iota
	toSecondExit
	toFuncExit
)

// An edge is a slot of a piece's succ that has no target yet.
type edge struct{ piece, slot int }

type planner struct {
	*Graph
	region   *Region
	fill     Filler
	env      []any
	pieces   []piece
	open     []edge // these lead to the next piece
	loops    []plannedLoop
	branches []int        // the pieces that are the conditions of its `if`s and `while`s
	spent    int          // on the copies of `each`
	strays   []int        // the pieces that empty loops have left
	unread   map[int]bool // those strays that are left out

	// How many statements of each form the replacement spells out, and how many of them have been met.
	spelled, met [syntax.Copies + 1]int
}

// A Filler fills in and types a simple statement.
type Filler func(s *syntax.Stmt, env []any) (ir.Stmt, error)

// Plan lays out the statements that are to replace a region. It fails if they are ill-typed or too many.
func (g *Graph) Plan(r *Region, list []*syntax.Stmt, env []any, fill Filler) (*Plan, error) {
	p := &planner{Graph: g, region: r, fill: fill, env: env}
	if err := p.layOut(list); err != nil {
		return nil, err
	}
	if unread := p.unreadStrays(); unread != nil {
		*p = planner{Graph: g, region: r, fill: fill, env: env, unread: unread}
		if err := p.layOut(list); err != nil {
			return nil, err
		}
	}
	if len(p.pieces) == 0 {
		p.add(ir.Stmt{Kind: ir.Skip}, ir.Plain, r.Entry, true)
	}
	if last := &p.pieces[len(p.pieces)-1]; last.Kind == ir.Cond && last.succ[1] == toSecondExit {
		if r.Exits[1] == nil {
			return nil, fmt.Errorf("`%s` has two edges, and what it replaces has one", last.Stmt)
		}
	} else if r.Exits[1] != nil {
		return nil, fmt.Errorf("the pattern ends in a condition, and the replacement does not")
	}
	p.tidyBounds()
	plan := &Plan{fn: g.Func, entry: r.Entry, exits: r.Exits, old: slices.Clone(r.Nodes), pieces: p.pieces}
	if !plan.KeepsShape() {
		p.spareBraces()
		p.turnContinues()
	}
	return plan, nil
}

func (p *planner) layOut(list []*syntax.Stmt) error {
	if p.count(list); p.spelled[syntax.Copies] > 0 { // the names that `each` binds have slots past the rule's
		p.env = append(make([]any, 0, ctl.MaxSlots), p.env...)[:ctl.MaxSlots]
	}
	p.pieces = make([]piece, 0, len(p.region.Nodes))
	if loops := p.region.loops; len(loops) > 0 {
		for _, n := range loops[0].Prelude {
			p.add(n.Stmt, n.Form, n, true)
		}
	}
	err := p.sequence(list)
	p.spend(len(p.pieces) + p.spent)
	return err
}

// spareBraces keeps pieces from taking over nodes around which the text has braces in the wrong place: an old `if`
// or `while`, and for a piece inside a `for`, whatever followed that loop.
func (p *planner) spareBraces() {
	for _, at := range p.branches {
		p.pieces[at].isHeir = false
	}
	place := positions(p.region.Nodes)
	for _, l := range p.loops {
		if step := p.pieces[l.next]; step.isHeir {
			for at := l.init; at < l.next; at++ {
				p.pieces[at].isHeir = p.pieces[at].isHeir && place[p.pieces[at].origin] < place[step.origin]
			}
		}
	}
}

// turnContinues makes `if !c { rest }` of each `if c { continue }; rest` that no longer leads to a step, and would
// print as a goto.
func (p *planner) turnContinues() {
	for at := range p.pieces {
		piece := &p.pieces[at]
		if piece.Kind != ir.Cond || piece.origin.Kind != ir.Cond || piece.origin.Succ[0].Form != ir.ForStep {
			continue
		}
		then, otherwise := piece.succ[0], piece.succ[1]
		if otherwise == at+1 && then != otherwise && (then < 0 || then > at && p.pieces[then].form != ir.ForStep) {
			piece.Src, piece.succ = negation(piece.Src), [2]int{otherwise, then}
			piece.form, piece.isHeir = ir.Plain, false
		}
	}
}

func (p *planner) count(list []*syntax.Stmt) {
	for _, s := range list {
		p.spelled[s.Form]++
		p.count(s.Body)
		p.count(s.Else)
	}
}

// add appends a piece, and leads the open edges to it. Its own first edge is then the open one.
func (p *planner) add(s ir.Stmt, form ir.Form, origin *ir.Node, isHeir bool) int {
	at := len(p.pieces)
	p.close(at)
	p.pieces = append(p.pieces, piece{s, form, [2]int{toFirstExit, toFirstExit}, origin, isHeir})
	if p.open = append(p.open, edge{at, 0}); s.Kind == ir.Return {
		p.close(toFuncExit)
	}
	return at
}

func (p *planner) close(to int) {
	for _, e := range p.open {
		p.pieces[e.piece].succ[e.slot] = to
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

// origin returns the node that the next statement of a form stands for: its counterpart, if the pattern spells
// out as many of that form as the replacement does.
func (p *planner) origin(form syntax.StmtForm) (n *ir.Node, isHeir bool) {
	nth, old := p.met[form], p.region.spelled[form]
	if p.met[form]++; len(old) == p.spelled[form] && nth < len(old) {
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
	}
	return bounds.Facts{}.Simplify(typed), nil
}

// number fills in an expression that must come to an int literal.
func (p *planner) number(e *ir.Expr) (int64, error) {
	value, err := p.value(e)
	if err != nil {
		return 0, err
	}
	if value = (bounds.Facts{}).Simplify(value); value.Op != ir.OpConst || value.Type != ir.IntType {
		return 0, fmt.Errorf("`%s` is `%s`, which is not a constant int", e, value)
	}
	return value.Int(), nil
}

func (p *planner) simple(s *syntax.Stmt) error {
	made, err := p.fill(s, p.env)
	origin, isHeir := p.origin(syntax.Simple)
	p.addSimple(made, origin, isHeir)
	return err
}

func (p *planner) addSimple(s ir.Stmt, origin *ir.Node, isHeir bool) {
	form := ir.Plain
	if s.Kind == ir.Cond && origin.Kind == ir.Cond {
		form = origin.Form
	}
	if at := p.add(s, form, origin, isHeir); s.Kind == ir.Cond {
		p.pieces[at].succ[1] = toSecondExit
	}
}

func (p *planner) condition(e *ir.Expr) (ir.Stmt, error) {
	cond, err := p.value(e)
	if err != nil {
		return ir.Stmt{}, err
	}
	return ir.CheckStmt(p.Func.Signature, ir.Stmt{Kind: ir.Cond, Src: cond})
}

func (p *planner) whileLoop(s *syntax.Stmt) error {
	cond, err := p.condition(s.Stmt.Src)
	if err != nil {
		return err
	}
	origin, isHeir := p.origin(syntax.While)
	head := p.add(cond, ir.While, origin, isHeir)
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
	case s.Stmt.Src.Op != ir.OpVar && cond.Src.Op == ir.OpConst && cond.Src.Bits != 0:
		return p.sequence(s.Body)
	case s.Stmt.Src.Op != ir.OpVar && cond.Src.Op == ir.OpConst:
		return p.sequence(s.Else)
	}
	origin, isHeir := p.origin(syntax.If)
	at := p.add(cond, ir.Plain, origin, isHeir)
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
