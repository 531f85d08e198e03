package region

// This file lays out what a replacement copies: `each`, and blocks and statements with their substitutions.

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"transcheck/ctl/graph"
	"transcheck/ir"
	"transcheck/ir/bounds"
	"transcheck/ir/effects"
	"transcheck/trans/syntax"
)

// MaxCopied bounds the statements that the `each` forms of one replacement may make.
const MaxCopied = 1 << 18

func (p *planner) copies(s *syntax.Stmt) error {
	once := func(value any) error {
		before := len(p.drafts)
		p.env[s.Var.ID] = value
		err := p.sequence(s.Body)
		p.copied++
		if s.Of == nil {
			p.copied += len(p.drafts) - before
		}
		if err == nil && p.copied > MaxCopied {
			return fmt.Errorf("the copies would hold more than %d statements", MaxCopied)
		}
		return err
	}
	if s.Of != nil {
		whole, ok := p.env[s.Of.ID].(*Block)
		if !ok {
			return unbound(s.Of)
		}
		for _, part := range p.graph.Statements(whole) {
			if err := once(part); err != nil {
				return err
			}
		}
		return nil
	}
	first, err := p.number(s.From)
	if err != nil {
		return err
	}
	last, err := p.number(s.To)
	for k := first; err == nil && k <= last; k++ {
		err = once(ir.IntConst(k))
	}
	return err
}

func unbound(v *ir.Var) error { return fmt.Errorf("nothing has bound `%s`", v.Name) }

// An edit is what a list of substitutions asks for.
type edit struct {
	values  map[*ir.Var]*ir.Expr
	decided map[*ir.Node]*ir.Node // the conditions that are left out, each with where it then leads

	standIns []standIn // for the expressions that are replaced; values has what replaces each
}

func (p *planner) editOf(list []syntax.Substitution) (edit, error) {
	e := edit{values: map[*ir.Var]*ir.Expr{}, decided: map[*ir.Node]*ir.Node{}}
	for _, sub := range list {
		value, err := p.value(sub.With)
		if err != nil {
			return e, err
		}
		switch old := p.env[sub.Var.ID].(type) {
		case *ir.Expr:
			if !value.Type.Same(old.Type) {
				return e, fmt.Errorf("`%s` (%s) cannot stand for `%s` (%s)", value, value.Type, old, old.Type)
			}
			if old.Op != ir.OpVar {
				in := standIn{old, ir.NewVar(old.String(), old.Type, -1)}
				e.standIns = append(e.standIns, in)
				e.values[in.variable] = value
			} else if value.Var != old.Var {
				e.values[old.Var] = value
			}
		case *ir.Node:
			if old.Kind != ir.Cond || value.Op != ir.OpConst || value.Type != ir.BoolType {
				return e, fmt.Errorf("`%s` needs a condition, and true or false", sub)
			}
			e.decided[old] = old.Succ[0]
			if value.Bits == 0 {
				e.decided[old] = old.Succ[1]
			}
		default:
			return e, unbound(sub.Var)
		}
	}
	return e, nil
}

// named copies the statement or the block that a metavariable stands for.
func (p *planner) named(s *syntax.Stmt) error {
	e, err := p.editOf(s.Substitutions)
	if err != nil {
		return err
	}
	first := len(p.drafts)
	switch value := p.env[s.Var.ID].(type) {
	case *Block:
		err = p.block(value, e)
	case ir.Stmt:
		origin := p.region.named[s.Var.ID]
		p.addSimple(value, cmp.Or(origin, p.region.Entry), origin != nil)
	default:
		err = unbound(s.Var)
	}
	if err != nil {
		return err
	}
	return p.substitute(p.drafts[first:], e)
}

// skipDecided returns the first node from n on that is not a decided condition of b; nil if there is none.
func (e edit) skipDecided(b *Block, n *ir.Node) *ir.Node {
	for range len(e.decided) + 1 {
		if e.decided[n] == nil || n == b.Next {
			return n
		}
		n = e.decided[n]
	}
	return nil
}

// reachable returns the nodes of b that can still run, and whether control still gets through them.
func (e edit) reachable(b *Block) (nodes []*ir.Node, ends bool) {
	if len(e.decided) == 0 {
		return b.Nodes, true
	}
	succs := func(n *ir.Node) []*ir.Node {
		if to := e.decided[n]; to != nil {
			return []*ir.Node{to}
		}
		return n.Succs()
	}
	reached := map[*ir.Node]bool{}
	endless := false // the decided conditions form a cycle
	graph.Walk(succs, func(n *ir.Node) bool {
		isNew := !reached[n]
		reached[n] = true
		endless = endless || e.skipDecided(b, n) == nil
		return isNew && n != b.Next
	}, b.Entry)
	nodes = slices.DeleteFunc(slices.Clone(b.Nodes), func(n *ir.Node) bool { return !reached[n] || e.decided[n] != nil })
	return nodes, reached[b.Next] && !endless
}

func (p *planner) block(b *Block, e edit) error {
	for _, part := range b.Parts {
		if err := p.block(part, e); err != nil {
			return err
		}
	}
	if b.Parts != nil {
		return nil
	}
	nodes, ends := e.reachable(b)
	if !ends {
		return errors.New("with the condition decided, the block would never end")
	}
	if len(nodes) == 0 {
		return nil
	}
	// The entry comes first, even where the text jumps to it, so that a plan starts at its first draft.
	entry := e.skipDecided(b, b.Entry)
	if at := slices.Index(nodes, entry); at > 0 && len(p.drafts) == 0 {
		nodes = slices.Concat(nodes[at:], nodes[:at])
	}
	first, place := len(p.drafts), positions(nodes)
	p.close(first + place[entry])
	for i, n := range nodes {
		made := draft{Stmt: n.Stmt, form: n.Form, succ: [2]int{toFirstExit, toFirstExit}, origin: n, reuse: true}
		for slot, to := range n.Succs() {
			to = e.skipDecided(b, to)
			if to == b.Next {
				p.open = append(p.open, edge{first + i, slot})
			} else {
				made.succ[slot] = first + place[to]
			}
		}
		p.drafts = append(p.drafts, made)
	}
	return nil
}

func (p *planner) substitute(drafts []draft, e edit) (err error) {
	values := e.values
	for i := 0; i < len(drafts) && len(values) > 0 && err == nil; i++ {
		old := drafts[i].Stmt
		if old.Any(func(e *ir.Expr) bool { return e.Op == ir.OpAddr && values[e.Args[0].Root()] != nil }) {
			return fmt.Errorf("`%s` takes the address of what is replaced", old)
		}
		if old.Kind == ir.Declare && old.Src.IsUnset() && old.Dst.Type.IsScalar() && isNoElement(values[old.Dst.Var]) {
			return fmt.Errorf("`%s` would leave `%s` unset", old, values[old.Dst.Var])
		}
		var s ir.Stmt
		if s, err = e.withStandIns(old); err != nil {
			return err
		}
		s = withoutDeclaration(ir.Stmt{Kind: s.Kind, Dst: bounds.Substitute(s.Dst, values), Src: bounds.Substitute(s.Src, values)})
		if effects.AnyExtent(old, func(e *ir.Expr) bool { return values[e.Var] != nil }) {
			return fmt.Errorf("the type of a pointer in `%s` depends on what is replaced", old)
		}
		if s != old {
			drafts[i].Stmt, err = ir.CheckStmt(p.graph.Func.Signature, s)
		}
	}
	return err
}
