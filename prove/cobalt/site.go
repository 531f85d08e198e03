package cobalt

import (
	"maps"
	"slices"
	"strconv"

	"transcheck/ir"
	"transcheck/prove/internal/typing"
)

// A site stands for some of the statements that a node may hold. Together, the sites of a cond stand for all.
type site struct {
	ir.Stmt
	binding typing.Binding // with what its pattern binds
	pattern *pattern       // the first exact pattern that these statements match, or nil
	missed  []*pattern     // those that they do not match
}

// sites returns the instances of each exact pattern that c holds, then each form of statement.
func (w *typedProof) sites(c *cond) []*site {
	if w.siteCache[c] != nil {
		return w.siteCache[c]
	}
	var list []*site
	var patterns []*pattern
	c.each(func(a *cond) {
		p := a.pattern
		if p == nil || !p.exact || slices.Contains(patterns, p) {
			return
		}
		b, missed := maps.Clone(w.binding), slices.Clip(patterns)
		w.solve(b, p.locals, typing.Matchable(p.Stmt), func() bool {
			s, _ := b.Instance(p.Stmt)
			visible := maps.Clone(w.binding)
			for _, v := range p.binds {
				visible[v] = b[v]
			}
			list = append(list, &site{Stmt: s, binding: visible, pattern: p, missed: missed})
			return true
		})
		patterns = append(patterns, p)
	})
	for _, s := range w.forms() {
		list = append(list, &site{Stmt: s, binding: w.binding, missed: patterns})
	}
	w.siteCache[c] = list
	return list
}

// forms returns a statement of each form. Its variables may be any, the rule's own among them, and its operands
// are any expressions. One operand stands for all the scalars that a call is given.
func (w *typedProof) forms() []ir.Stmt {
	var (
		target  = typing.Leaf(ir.MetaVar, "‹var›", ir.IntType)
		operand = typing.Leaf(ir.MetaExpr, "‹expr›", ir.IntType)
		pointer = typing.CellAt("‹pointer›", ir.IntType)
		call    = &ir.Expr{Op: ir.OpCall, Type: ir.IntType, Callee: &ir.Signature{Name: "‹func›"}, Args: []*ir.Expr{operand}}
		ranks   = []int{w.universe.Rank()}
	)
	for _, v := range w.vars {
		if rank := len(v.Type.Extents()); rank > 0 {
			ranks = append(ranks, rank)
			call.Args = append(call.Args, typing.ArrayOf("‹array "+strconv.Itoa(len(call.Args))+"›", ir.IntType, rank))
		}
	}
	forms := []ir.Stmt{
		{Kind: ir.Entry}, {Kind: ir.Exit}, {Kind: ir.Skip}, {Kind: ir.Return},
		{Kind: ir.Assign, Dst: target, Src: operand},
		{Kind: ir.Assign, Dst: pointer, Src: operand},
		{Kind: ir.Call, Src: call},
		{Kind: ir.Call, Dst: target, Src: call},
		{Kind: ir.New, Dst: target, Src: &ir.Expr{Op: ir.OpNew, Type: pointer.Args[0].Type, Args: []*ir.Expr{operand}}},
		{Kind: ir.Declare, Dst: target, Src: &ir.Expr{Op: ir.OpShape, Type: ir.IntType}},
		ir.Declaration(target.Var, true),
		{Kind: ir.Read, Dst: target},
		{Kind: ir.Write, Src: operand},
		{Kind: ir.Free, Src: pointer.Args[0]},
		{Kind: ir.Return, Src: operand},
		{Kind: ir.Cond, Src: operand},
	}
	slices.Sort(ranks)
	for _, rank := range slices.Compact(ranks) {
		element := typing.ElementOf("‹array›", ir.IntType, rank)
		shape := &ir.Expr{Op: ir.OpShape, Type: element.Args[0].Type, Args: element.Args[1:]}
		forms = append(forms,
			ir.Stmt{Kind: ir.Assign, Dst: element, Src: operand}, ir.Stmt{Kind: ir.Declare, Dst: element.Args[0], Src: shape})
	}
	return forms
}
