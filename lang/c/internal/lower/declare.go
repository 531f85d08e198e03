package lower

import (
	"slices"

	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/lang/c/internal/tree"
)

// declarator reads the declaration of one name.
func (r *reader) declarator(s *tree.Stmt) {
	switch o := s.Object; {
	case o == nil || o.Storage != tree.Local:
		if s.Expr != nil {
			r.opaque(s.Expr, value{}, unmodelled(s.Expr.Op))
		}
	case o.Why != "":
		r.opaqueDeclarator(s, unmodelled(o.Name+" "+o.Why))
	case o.Pointer:
		r.opaqueDeclarator(s, unmodelled("it sets the pointer "+o.Name))
	case len(o.Dims) > 0:
		r.array(s)
	default:
		r.scalar(o)
	}
}

// opaqueDeclarator reads whatever a declarator evaluates as one opaque call.
func (r *reader) opaqueDeclarator(s *tree.Stmt, why unmodelled) {
	all := &tree.Expr{Kind: tree.Unknown, Kids: []*tree.Expr{{Kind: tree.Name, Object: s.Object}}}
	if s.Expr != nil {
		all.Kids = append(all.Kids, s.Expr)
	}
	for _, element := range s.Object.Init {
		all.Kids = append(all.Kids, element.Value)
	}
	if len(all.Kids) > 1 {
		r.opaque(all, value{}, why)
	}
}

func (r *reader) scalar(o *tree.Object) {
	target := value{expr: r.local(o).Ref, number: o.Number}
	if len(o.Init) == 0 {
		return
	}
	e := o.Init[0].Value
	why := r.try(func() {
		if !r.callInto(target, e) {
			r.store(target, r.value(e))
		}
	})
	if why != "" {
		r.opaque(e, target, why)
	}
}

func (r *reader) array(s *tree.Stmt) {
	o := s.Object
	extents := make([]*ir.Expr, len(o.Dims))
	for i, dim := range o.Dims {
		extents[i] = ir.IntConst(dim.Count)
		if dim.Expr != nil {
			extents[i] = mathematical(r.result(dim.Expr, csyntax.Long))
		}
	}
	v := r.addObject(o, arrayOf(extents, o.Number.Type()))
	r.do(ir.Stmt{Kind: ir.Declare, Dst: v.Ref, Src: &ir.Expr{Op: ir.OpShape, Type: v.Type, Args: extents}})
	if why := r.try(func() { r.fill(o) }); why != "" {
		r.opaqueDeclarator(s, why)
	}
}

// fill stores the first values of an array. Its `var` has zeroed the rest.
func (r *reader) fill(o *tree.Object) {
	for _, init := range o.Init {
		subscripts, place := make([]*ir.Expr, len(o.Dims)), init.Place
		for i, dim := range slices.Backward(o.Dims) {
			count := max(dim.Count, 1)
			subscripts[i], place = ir.IntConst(place%count), place/count
		}
		r.store(value{expr: element(r.VarOf[o], subscripts), number: o.Number}, r.value(init.Value))
	}
}
