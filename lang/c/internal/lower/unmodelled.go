package lower

import (
	"slices"
	"strings"

	"transcheck/ir"
	"transcheck/lang/c/internal/tree"
)

// A mention is an object that unmodelled code names.
type mention struct {
	object  *tree.Object
	byValue bool // it is a local scalar that the code only reads
}

// mentions returns what e names, in order, with what the first values of objects without a model name in turn.
func mentions(e *tree.Expr) []mention {
	var objects []*tree.Object
	seen, changed := map[*tree.Object]bool{}, map[*tree.Object]bool{}
	seesSpelling := false // the result depends on how an operand is written, and not only on its value
	var visit func(*tree.Expr)
	visit = func(part *tree.Expr) {
		seesSpelling = seesSpelling || part.Object != nil && asksOfSpelling(part.Object.Name)
		if part.Changes() || part.Kind == tree.Unary && part.Op == "&" {
			changed[part.Kids[0].Root()] = true
		}
		if o := part.Object; o != nil && !seen[o] {
			seen[o], objects = true, append(objects, o)
			if o.Storage == tree.Static && o.Why != "" {
				o.Initializer.Walk(visit)
			}
		}
	}
	e.Walk(visit)
	found := make([]mention, len(objects))
	for i, o := range objects {
		automatic := o.Storage == tree.Local || o.Storage == tree.Param
		found[i] = mention{o, automatic && !changed[o] && !seesSpelling && o.Type.IsScalar() && o.Why == "" && o.Type.Why == ""}
	}
	return found
}

func asksOfSpelling(name string) bool {
	return name == "__builtin_constant_p" || strings.HasPrefix(name, "__builtin_") && strings.HasSuffix(name, "object_size")
}

// identity returns the tokens of e, and a fingerprint of the types and the first values without a model that it names.
func (u *unit) identity(e *tree.Expr) string {
	parts := []*tree.Expr{e}
	for _, m := range mentions(e) {
		if o := m.object; o.Why != "" && o.Initializer != nil {
			parts = append(parts, o.Initializer)
		}
	}
	return e.Words() + " #" + u.fingerprints.Of(parts...)
}

// unmodelled reads e as one call to an opaque function, which is also passed some further arguments.
func (r *reader) unmodelled(e *tree.Expr, why string, needed bool, further ...*ir.Expr) value {
	args := further
	for _, m := range mentions(e) {
		switch o := m.object; {
		case o.Storage == tree.Function:
			if o.Func != nil {
				args = append(args, ir.FuncAddress(r.unit.signature(o)))
			}
		case o.Storage == tree.Param && o.Within != r.Tree: // it belongs to a prototype
		case o.Storage == tree.Param && r.VarOf[o] == nil: // it has not been converted from a *void
			args = append(args, r.sig.Params[slices.Index(r.Tree.Params, o)].Ref)
		case o.Storage == tree.Local && r.VarOf[o] == nil: // e itself declares it
		case m.byValue && !o.Escapes:
			args = append(args, r.variable(o).Ref)
			if r.findings != nil {
				r.findings.byValue[o] = true
			}
		default:
			args = append(args, ir.Address(r.variable(o).Ref))
		}
	}
	e.Walk(func(part *tree.Expr) { args = r.appendExtents(r.appendExtents(args, part.Type), part.Of) })
	var result *ir.Type
	if needed {
		result = r.unit.typeOf(e.Type.Decayed(), nil)
	}
	identity := r.unit.identity(e)
	key := "unmodelled " + identity
	if result != nil {
		key += " " + result.String()
	}
	callee := r.unit.bodilessFunc(key, func() *ir.Signature {
		return &ir.Signature{
			Name: r.unit.funcNames.name(ir.Unmodelled), Shown: r.shown(e), Result: result, Opaque: why, Identity: identity,
			Pure: setsOnlyVaList(e),
		}
	})
	return r.finishCall(e, r.begin(), callee, args, nil, needed)
}

// setsOnlyVaList reports whether e starts, copies or ends a list of variable arguments.
func setsOnlyVaList(e *tree.Expr) bool {
	name, _, _ := strings.Cut(e.Words(), " ")
	return name == "__builtin_va_start" || name == "__builtin_va_copy" || name == "__builtin_va_end"
}

// appendExtents appends those extents in a type, which may be nil, that were found at run time and args lacks.
func (r *reader) appendExtents(args []*ir.Expr, t *tree.Type) []*ir.Expr {
	for ; t != nil; t = t.Elem {
		if extent := r.extents[t.Extent]; extent != nil && !slices.Contains(args, extent) {
			args = append(args, extent)
		}
	}
	return args
}

// runConstructors adds one call for the functions that run before or after main.
func (r *reader) runConstructors() {
	all := &tree.Expr{Kind: tree.Unknown, Type: &tree.Type{}}
	for _, fn := range r.unit.File.Funcs {
		if fn.Implicit {
			all.Kids = append(all.Kids, &tree.Expr{Kind: tree.Name, Type: fn.Type, Object: fn.Object})
		}
	}
	if len(all.Kids) > 0 {
		r.unmodelled(all, all.Kids[0].Object.Name+" runs before or after main", false)
	}
}
