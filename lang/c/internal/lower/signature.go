package lower

import (
	"slices"

	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/lang/c/internal/ranges"
	"transcheck/lang/c/internal/tree"
)

// A reader is the state of reading one function.
type reader struct {
	*Func
	unit *unit

	callers []*reader
	statics []*tree.Object        // the globals that it or its callees mention
	changes map[*tree.Object]bool // has all of statics; true for those that may be assigned
	indices map[*tree.Object]bool // the variables that the test of some loop compares
	sig     *ir.Signature

	vars    []*ir.Var
	lastOf  map[string]*ir.Var // the latest local with a name
	shared  []*tree.Object     // what an opaque call may touch without naming it
	names   namer
	env     ranges.Env
	pending // the full expression under way
	flow

	holdsOpaque bool
}

func newReader(u *unit, fn *tree.Func) *reader {
	r := &reader{
		Func: &Func{Tree: fn, VarOf: map[*tree.Object]*ir.Var{}, labels: map[string]*Part{}},
		unit: u, names: namer{},
		changes: map[*tree.Object]bool{}, indices: map[*tree.Object]bool{},
		lastOf: map[string]*ir.Var{},
	}
	r.env.Holds = func(v *ir.Var) ranges.Range { return ranges.OfNumber(r.Vars[v.ID].Number) }
	return r
}

// survey finds the globals, the callees and the loop indices.
func (r *reader) survey() {
	for _, o := range r.Tree.Named {
		if o.Storage == tree.Static && o.Why == "" && !isConstant(o) {
			r.statics, r.changes[o] = append(r.statics, o), false
		}
	}
	r.Tree.Body.WalkExprs(func(e *tree.Expr) {
		if e.Changes() || e.Kind == tree.Unary && e.Op == "&" {
			if _, isStatic := r.changes[e.Kids[0].Bare().Object]; isStatic {
				r.changes[e.Kids[0].Bare().Object] = true
			}
		}
		if e.Kind == tree.Call {
			if callee, _ := r.unit.callee(e); callee != nil && !slices.Contains(callee.callers, r) {
				callee.callers = append(callee.callers, r)
			}
		}
	})
	r.Tree.Body.Walk(func(s *tree.Stmt) {
		if index := indexOf(s); index != nil {
			r.indices[index] = true
		}
	})
}

// isConstant reports whether o is a constant scalar whose value is made of literals.
func isConstant(o *tree.Object) bool {
	literal := o.Const && len(o.Dims) == 0 && len(o.Init) == 1 && o.Storage == tree.Static
	if literal {
		o.Init[0].Value.Walk(func(e *tree.Expr) { literal = literal && e.Kind != tree.Name && e.Kind != tree.Unknown })
	}
	return literal
}

// inherit adds a callee's globals, and reports whether that changed anything.
func (r *reader) inherit(callee *reader) (grew bool) {
	for _, o := range callee.statics {
		changed, known := r.changes[o]
		if !known {
			r.statics = append(r.statics, o)
		}
		grew = grew || !known || callee.changes[o] && !changed
		r.changes[o] = changed || callee.changes[o]
	}
	return grew
}

// declare makes the signature: the parameters, then the globals, then the pointers that are local. A pointer is
// an array whose contents the opaque statement that sets it replaces.
func (r *reader) declare(index int) {
	r.sig = &ir.Signature{Name: r.unit.funcName(r.Tree.Name), Index: index}
	if r.Tree.Number != 0 {
		r.sig.Result = r.Tree.Number.Type()
	}
	for _, o := range r.Tree.Params {
		if o.Why == "" {
			r.Written = append(r.Written, int(r.parameter(o).ID))
		}
	}
	for _, o := range r.statics {
		r.parameter(o)
	}
	for _, o := range r.Tree.Named {
		if o.Storage == tree.Local && o.Pointer && o.Why == "" {
			r.parameter(o)
			r.holdsOpaque = true
		}
	}
	r.sig.Params = slices.Clip(r.vars)
}

func (r *reader) parameter(o *tree.Object) *ir.Var {
	t := o.Number.Type()
	boxed := len(o.Dims) == 0 && r.changes[o]
	if boxed {
		t = ir.ArrayOf(ir.IntConst(1), t)
	}
	extents := make([]*ir.Expr, len(o.Dims))
	for i := range o.Dims {
		extents[i] = r.declaredExtent(o, i)
		if extents[i] == nil {
			extents[i] = r.addVar(o.Name+"_len", ir.IntType, Variable{Number: csyntax.Long}).Ref
			r.supply = append(r.supply, supply{o, i})
		}
	}
	v := r.addObject(o, arrayOf(extents, t))
	r.Vars[v.ID].Boxed, r.supply = boxed, append(r.supply, supply{o, -1})
	return v
}

// declaredExtent returns an extent of a parameter, or nil if it must be passed. C does not hold a caller to the
// outermost one.
func (r *reader) declaredExtent(o *tree.Object, i int) *ir.Expr {
	switch dim := o.Dims[i]; {
	case i == 0 && o.Pointer && len(r.callers) > 0:
	case dim.Count > 0:
		return ir.IntConst(dim.Count)
	case dim.Expr != nil && o.Storage == tree.Param:
		if v, ok := r.pure(dim.Expr); ok && !v.expr.Any(func(e *ir.Expr) bool { return e.Op == ir.OpIndex }) {
			return mathematical(v.expr)
		}
	}
	return nil
}

func arrayOf(extents []*ir.Expr, t *ir.Type) *ir.Type {
	for _, extent := range slices.Backward(extents) {
		t = ir.ArrayOf(extent, t)
	}
	return t
}

func (r *reader) addVar(name string, t *ir.Type, inC Variable) *ir.Var {
	v := ir.NewVar(r.names.name(name), t, int32(len(r.vars)))
	r.vars, r.Vars = append(r.vars, v), append(r.Vars, inC)
	return v
}

func (r *reader) addObject(o *tree.Object, t *ir.Type) *ir.Var {
	v := r.addVar(o.Name, t, Variable{Name: o.Name, Number: o.Number, Objects: []*tree.Object{o}})
	v.Pos, r.VarOf[o] = ir.Pos(o.Scope.Start+1), v
	if o.Pointer || o.Storage == tree.Static || o.Escapes {
		r.shared = append(r.shared, o)
	}
	return v
}

// local returns the variable of a local scalar. An index is an int whatever its C type, so that a loop in which
// it does not wrap is a counted one.
func (r *reader) local(o *tree.Object) *ir.Var {
	t := o.Number.Type()
	if r.indices[o] && t.Wraps() {
		t = ir.IntType
	}
	if v := r.lastOf[o.Name]; v != nil && v.Type == t && !o.Escapes {
		inC := &r.Vars[v.ID]
		if last := inC.Objects[len(inC.Objects)-1]; last.Number == o.Number && last.Scope.End <= o.Scope.Start &&
			!last.Escapes {
			inC.Objects, r.VarOf[o] = append(inC.Objects, o), v
			return v
		}
	}
	r.lastOf[o.Name] = r.addObject(o, t)
	return r.VarOf[o]
}
