package smt

import (
	"fmt"
	"slices"

	"transcheck/ctl/graph"
	"transcheck/ir"
	"transcheck/ir/effects"
)

// This file finds what the declarations of a function can do: unset a variable, end an object, or reshape an array.

// findLifetimes adds the ghosts that say whether a variable is set, and which of its objects is the live one.
func (f *Frame) findLifetimes(fn *ir.Func) error {
	takers := map[*object][]*ir.Node{}
	for n := range fn.All() {
		n.Walk(func(e *ir.Expr) {
			if e.Op == ir.OpAddr && e.Args[0].Root() != nil {
				o := f.objectOf(e.Args[0].Root())
				takers[o] = append(takers[o], n)
			}
		})
		if n.Kind == ir.Call && slices.ContainsFunc(n.Src.Args, f.isArrayObject) {
			return fmt.Errorf("line %d passes an array that is also reached in other ways", n.Line)
		}
	}
	for i, v := range fn.Vars {
		switch o := f.objectOf(v); {
		case o == nil && v.MayBeUnset && f.setFlags[f.ID(v)] == nil:
			f.setFlags[f.ID(v)] = f.addGhost(v, "set("+v.Name+")", ir.BoolType)
		case i < len(fn.Params) && f.isArrayObject(v.Ref):
			return fmt.Errorf("the array parameter %s holds structures", v.Name)
		case o.isLocal():
			for n := range reachedFrom(takers[o], nil) {
				if effects.Renews(n.Stmt) && n.Dst.Var == v {
					f.renewing[n.Src] = true
					if o.renewals == nil {
						o.renewals = f.addGhost(v, "declarations("+v.Name+")", ir.IntType)
					}
				}
			}
		}
	}
	return nil
}

func (f *Frame) isArrayObject(e *ir.Expr) bool {
	return e.Op == ir.OpVar && e.Type.Kind == ir.Array && f.objectOf(e.Var) != nil
}

// reachedFrom returns the nodes on the paths from some roots that avoid those where blocks, if not nil, holds.
func reachedFrom(roots []*ir.Node, blocks func(*ir.Node) bool) map[*ir.Node]bool {
	reached := map[*ir.Node]bool{}
	graph.Walk((*ir.Node).Succs, func(n *ir.Node) bool {
		if reached[n] || blocks != nil && blocks(n) {
			return false
		}
		reached[n] = true
		return true
	}, roots...)
	return reached
}

// findShapes finds the local arrays that have the same constant extents wherever either version uses them.
func (f *Frame) findShapes(funcs []*ir.Func) {
	blank, varies := f.State("shape"), map[*Term]bool{}
	for _, fn := range funcs {
		for n := range fn.All() {
			if n.Kind != ir.Declare || n.Dst.Type.Kind != ir.Array {
				continue
			}
			id := f.ID(n.Dst.Var)
			extents, _ := blank.evalAll(n.Src.Args)
			isConstant := !slices.ContainsFunc(extents, func(x *Term) bool { return x.form != literal })
			if !isConstant || f.shapes[id] != nil && !slices.Equal(f.shapes[id], extents) {
				varies[id] = true
			}
			f.shapes[id] = extents
		}
		for _, v := range fn.Vars {
			if v.Type.Kind == ir.Array && v.Global == nil && usedUndeclared(fn, v) {
				varies[f.ID(v)] = true
			}
		}
	}
	for id := range f.shapes {
		if varies[id] {
			delete(f.shapes, id)
		}
	}
}

func usedUndeclared(fn *ir.Func, v *ir.Var) bool {
	declares := func(n *ir.Node) bool { return n.Kind == ir.Declare && n.Dst.Var == v }
	for n := range reachedFrom([]*ir.Node{fn.Entry}, declares) {
		if n.Dst.Mentions(v) || n.Src.Mentions(v) {
			return true
		}
	}
	return false
}
