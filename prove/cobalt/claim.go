package cobalt

import (
	"errors"
	"slices"

	"transcheck/ctl"
	"transcheck/ir"
	"transcheck/prove/internal/typing"
	"transcheck/trans/syntax"
)

// A claim is one case of a rule, or a pure analysis, in the form that proofs work on.
type claim struct {
	metas   []*ir.Var // what is the same at every node: the rule's own metavariables, less nodes and statements
	node    *ir.Var
	top     *cond // what holds at the rule's node, its pattern included
	witness *syntax.Witness

	action  *syntax.Action // nil for an analysis
	oldExpr *ir.Expr       // of `in`, with its wildcards and numbers named
	cut     *syntax.Action // removes an edge of a condition that becomes a plain statement; else nil
	rejoins bool           // the other edge leads to the same node

	atoms     []*cond
	temporals [next + 1][]*cond // by op, its AY and its AX conds
	analyses  []*syntax.Macro
	hints     []*syntax.Witness             // of the analyses that it uses
	at        map[*ir.Var][]*syntax.Formula // what it says of other nodes
	literals  typing.Literals               // the numbers in its patterns
}

var errShape = errors.New("this method covers rules that rewrite a single node")

func newClaim(metas []*ir.Var, witness *syntax.Witness) *claim {
	return &claim{
		metas:    slices.DeleteFunc(slices.Clone(metas), func(v *ir.Var) bool { return !typing.IsOperand(v) }),
		witness:  witness,
		at:       map[*ir.Var][]*syntax.Formula{},
		literals: typing.Literals{},
	}
}

func analysisClaim(m *syntax.Macro) *claim {
	c := newClaim(m.Params, m.Witness)
	c.top = c.condition(m.Body, scope{})
	return c
}

// Takes reports whether a case has a shape that [Case] takes on: it replaces one node or a part of it, removes one
// node, or replaces a condition and removes one of its edges.
func Takes(c *syntax.Case) bool { return mainAction(c) != nil }

var singleNodeActions = []syntax.ActionKind{syntax.Replace, syntax.ReplaceIn, syntax.Remove}

func mainAction(c *syntax.Case) *syntax.Action {
	main := c.Actions[0]
	if len(c.Actions) == 2 {
		cut := c.Actions[1]
		if main.Kind == syntax.RemoveEdge {
			main, cut = cut, main
		}
		if main.Kind != syntax.Replace || cut.Kind != syntax.RemoveEdge || cut.Node != main.Node || cut.Edge == ir.Seq {
			return nil
		}
	}
	if len(c.Actions) > 2 || !slices.Contains(singleNodeActions, main.Kind) || main.IsNested() {
		return nil
	}
	return main
}

// alternatives returns a case for each side of an `or`, since each may need its own direction.
func alternatives(c *syntax.Case) []*syntax.Case {
	if c.If == nil || c.If.Op != ctl.Or || c.Witness != nil {
		return []*syntax.Case{c}
	}
	var cases []*syntax.Case
	for _, side := range c.If.Args {
		one := *c
		one.If = side
		cases = append(cases, &one)
	}
	return cases
}

func ruleClaim(rc *syntax.Case) (*claim, error) {
	c := newClaim(rc.Metas, rc.Witness)
	c.action = mainAction(rc)
	if c.action == nil {
		return nil, errShape
	}
	c.node, c.top = c.action.Node, all(is("entry", true), is("exit", true))
	for _, a := range rc.Actions {
		if a.Kind == syntax.RemoveEdge {
			c.cut = a
		}
	}
	for _, s := range c.action.New {
		if err := c.checkReplacement(s); err != nil {
			return nil, err
		}
	}
	if c.action.Kind == syntax.Replace {
		c.top.args = append(c.top.args, c.statement(c.action.Old[0], scope{}))
	}
	c.oldExpr = c.literals.Named(c.action.OldExpr, &c.metas)
	if rc.If != nil {
		c.noteOtherNodes(rc.If)
		c.top.args = append(c.top.args, c.condition(rc.If, scope{}))
	}
	for _, a := range c.atoms {
		if (a.name == "type" || a.name == "same_type") && slices.ContainsFunc(typing.VarsOf(a.terms...), c.isFresh) {
			return nil, errors.New("a fresh variable has no type until the rewrite is made")
		}
	}
	return c, nil
}

func (c *claim) checkReplacement(s *syntax.Stmt) error {
	switch old := c.action.Old[0]; {
	case s.Form == syntax.Named && (old.Form != syntax.Named || old.Var != s.Var):
		return errors.New("proofs do not cover a statement that is copied from another node")
	case s.Form == syntax.Simple && s.Stmt.Src != nil && !s.Stmt.Src.Op.IsValue():
		return errors.New("proofs do not cover a replacement that calls, allocates or declares")
	}
	return nil
}

var otherBranch = [...]ctl.Edge{ir.Then: ctl.Else, ir.Else: ctl.Then}

func (c *claim) noteOtherNodes(f *syntax.Formula) {
	switch {
	case f.Op == ctl.At:
		c.at[f.Var] = append(c.at[f.Var], f.Args[0])
	case (f.Op == ctl.EX || f.Op == ctl.AX) && c.cut != nil && f.Edge == otherBranch[c.cut.Edge]:
		to := f.Args[0]
		c.rejoins = c.rejoins || to.Op == ctl.Atom && to.Macro == nil && to.Name == "node" && to.Terms[0].Var == c.cut.To
	case f.Op == ctl.And:
		for _, arg := range f.Args {
			c.noteOtherNodes(arg)
		}
	}
}

// replacements returns the statements that the action writes, as patterns; an expression as a statement's source.
func (c *claim) replacements() []ir.Stmt {
	var list []ir.Stmt
	if c.action != nil {
		list = append(list, ir.Stmt{Src: c.action.NewExpr})
		for _, s := range c.action.New {
			list = append(list, s.Stmt)
		}
	}
	return list
}

// isFresh reports whether every match makes v anew.
func (c *claim) isFresh(v *ir.Var) bool {
	return slices.ContainsFunc(c.top.required(false), func(a *cond) bool {
		return a.name == "fresh" && !a.negated && a.terms[0].Var == v
	})
}
