package region

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"transcheck/ir"
	"transcheck/ir/bounds"
	"transcheck/trans/syntax"
)

// MaxCopied bounds the statements that the `each` forms of one replacement may make.
const MaxCopied = 1 << 18

func (p *planner) copies(s *syntax.Stmt) error {
	once := func(value any) error {
		before := len(p.pieces)
		p.env[s.Var.ID] = value
		err := p.sequence(s.Body)
		if p.spent++; s.Of == nil {
			p.spent += len(p.pieces) - before
		}
		if err == nil && p.spent > MaxCopied {
			return fmt.Errorf("the copies would hold more than %d statements", MaxCopied)
		}
		return err
	}
	if s.Of != nil {
		whole, ok := p.env[s.Of.ID].(*Block)
		if !ok {
			return unbound(s.Of)
		}
		for _, part := range p.Statements(whole) {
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
}

func (p *planner) editOf(list []syntax.Substitution) (edit, error) {
	e := edit{map[*ir.Var]*ir.Expr{}, map[*ir.Node]*ir.Node{}}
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
			if value.Var != old.Var {
				e.values[old.Var] = value
			}
		case *ir.Node:
			if old.Kind != ir.Cond || value.Op != ir.OpConst || value.Type != ir.BoolType {
				return e, fmt.Errorf("`%s` needs a condition, and true or false", sub)
			}
			e.decided[old] = old.Succ[1-value.Bits]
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
	first := len(p.pieces)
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
	return p.substitute(p.pieces[first:], e.values)
}

// past returns the first node from n on that is not a decided condition of b; nil if there is none.
func (e edit) past(b *Block, n *ir.Node) *ir.Node {
	for range len(e.decided) + 1 {
		if e.decided[n] == nil || n == b.Next {
			return n
		}
		n = e.decided[n]
	}
	return nil
}

// remains returns the nodes of b that can still run, and whether control still gets through them.
func (e edit) remains(b *Block) (nodes []*ir.Node, ends bool) {
	if len(e.decided) == 0 {
		return b.Nodes, true
	}
	reached := map[*ir.Node]bool{}
	for work := []*ir.Node{b.Entry}; len(work) > 0; work = work[1:] {
		n := e.past(b, work[0])
		if n != nil && n != b.Next && !reached[n] {
			work = append(work, n.Succs()...)
		}
		reached[n] = true
	}
	nodes = slices.DeleteFunc(slices.Clone(b.Nodes), func(n *ir.Node) bool { return !reached[n] })
	return nodes, reached[b.Next] && !reached[nil]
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
	nodes, ends := e.remains(b)
	if !ends {
		return errors.New("with the condition decided, the block would never end")
	} else if len(nodes) == 0 {
		return nil
	}
	// The entry comes first, even where the text jumps to it, so that a plan starts at its first piece.
	entry := e.past(b, b.Entry)
	if at := slices.Index(nodes, entry); at > 0 && len(p.pieces) == 0 {
		nodes = slices.Concat(nodes[at:], nodes[:at])
	}
	first, place := len(p.pieces), positions(nodes)
	p.close(first + place[entry])
	for i, n := range nodes {
		made := piece{n.Stmt, n.Form, [2]int{toFirstExit, toFirstExit}, n, true}
		for slot, to := range n.Succs() {
			if to = e.past(b, to); to == b.Next {
				p.open = append(p.open, edge{first + i, slot})
			} else {
				made.succ[slot] = first + place[to]
			}
		}
		p.pieces = append(p.pieces, made)
	}
	return nil
}

func (p *planner) substitute(pieces []piece, values map[*ir.Var]*ir.Expr) (err error) {
	for i := 0; i < len(pieces) && len(values) > 0 && err == nil; i++ {
		old := pieces[i].Stmt
		s := ir.Stmt{Kind: old.Kind, Dst: bounds.Substitute(old.Dst, values), Src: bounds.Substitute(old.Src, values)}
		if s.Any(func(e *ir.Expr) bool { return e.Op == ir.OpAddr && e.Args[0].Op != ir.OpVar }) {
			return fmt.Errorf("`%s` takes the address of what is replaced", old)
		}
		if s != old {
			pieces[i].Stmt, err = ir.CheckStmt(p.Func.Signature, s)
		}
	}
	return err
}
