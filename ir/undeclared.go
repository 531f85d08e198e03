package ir

import "slices"

// MissingDeclarations returns the `var` statements that a text of f needs at its top, so that inference gives
// each variable the type that it has. order holds the IDs of the nodes as the text has them; negative numbers and
// removed nodes are passed over.
func (f *Func) MissingDeclarations(order []int32) []Stmt {
	declared, assigned := make([]*Type, len(f.Vars)), make([]bool, len(f.Vars))
	mentioned := make([]bool, len(f.Vars))
	for id, v := range f.Vars {
		if id < len(f.Params) || v.Global != nil {
			declared[id] = v.Type
		}
	}
	for _, n := range f.Nodes {
		if n.Removed {
			continue
		}
		noteVars(n.Dst, mentioned)
		noteVars(n.Src, mentioned)
		if n.Dst != nil && n.Dst.Op == OpVar {
			assigned[n.Dst.Var.ID] = true
			if n.Kind == Declare {
				declared[n.Dst.Var.ID] = n.Dst.Type
			}
		}
	}
	var needed []*Var
	declare := func(v *Var) {
		declared[v.ID] = v.Type
		needed = append(needed, v)
	}
	for id, v := range f.Vars {
		if mentioned[id] && !assigned[id] && declared[id] == nil {
			declare(v)
		}
	}
	// A declaration can change what is inferred for others, so infer again until none is added.
	for count := -1; count != len(needed); {
		count = len(needed)
		types := f.inferInOrder(order, declared, declare)
		for id, v := range f.Vars {
			if mentioned[id] && !v.Type.Identical(types[id]) {
				declare(v)
			}
		}
	}
	slices.SortFunc(needed, func(v, w *Var) int { return int(v.ID - w.ID) })
	var declarations []Stmt
	for _, v := range needed {
		declarations = append(declarations, declaration(v))
	}
	return declarations
}

// inferInOrder returns the types that the parser would find. It declares at once a variable whose first assignment
// gives it the wrong type, so that the variables inferred from it need no declaration.
func (f *Func) inferInOrder(order []int32, declared []*Type, declare func(*Var)) []*Type {
	in := inference{types: slices.Clone(declared)}
	for _, id := range order {
		if id < 0 {
			continue
		}
		if n := f.Nodes[id]; !n.Removed && n.Dst != nil && n.Dst.Op == OpVar && in.types[n.Dst.Var.ID] == nil {
			in.see(n.Stmt)
			if v := n.Dst.Var; in.types[v.ID] != nil && !in.types[v.ID].Identical(v.Type) {
				declare(v)
				in.types[v.ID] = v.Type
			}
		}
	}
	in.settle()
	return in.types
}

func noteVars(e *Expr, mentioned []bool) {
	if e == nil {
		return
	}
	if e.Op == OpVar {
		mentioned[e.Var.ID] = true
	}
	for _, arg := range e.Args {
		noteVars(arg, mentioned)
	}
}

// declaration returns a `var` that changes nothing at the top of a function, where a scalar is zero anyway.
// An array whose own `var` is gone faults at every subscript, and so does one without elements.
func declaration(v *Var) Stmt {
	shape := &Expr{Op: OpShape, Type: v.Type}
	for range v.Type.Extents() {
		shape.Args = append(shape.Args, IntConst(0))
	}
	return Stmt{Kind: Declare, Dst: v.Ref, Src: shape}
}
