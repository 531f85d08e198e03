package lower

import (
	"transcheck/internal/csyntax"
	"transcheck/lang/c/internal/tree"
)

// noteOverlaps tells each variable which others may share its memory.
func (r *reader) noteOverlaps() {
	for i, a := range r.shared {
		for _, b := range r.shared[:i] {
			if !r.unit.noAlias && csyntax.MayAlias(a.Number, b.Number) && (mayReach(a, b) || mayReach(b, a)) {
				x, y := r.VarOf[a], r.VarOf[b]
				x.Overlaps, y.Overlaps = append(x.Overlaps, y), append(y.Overlaps, x)
			}
		}
	}
}

// mayReach reports whether p may point into o, or into what o points to.
func mayReach(p, o *tree.Object) bool {
	visible := o.Pointer || (o.External || o.Escapes) && (!o.Const || o.Storage != tree.Static)
	switch {
	case !p.Pointer || allocated(p) || !visible:
		return false
	case p.Storage != tree.Param || p.Assigned: // it may be based on anything, a restricted pointer too
		return true
	}
	return !p.Restrict && (o.Storage == tree.Static || o.Storage == tree.Param && o.Pointer && !o.Restrict)
}

// allocated reports whether p is a local pointer that only ever holds a new block of memory.
func allocated(p *tree.Object) bool {
	if p.Storage != tree.Local || p.Assigned || len(p.Init) != 1 {
		return false
	}
	e := p.Init[0].Value.Bare()
	if e.IsPointerCast() {
		e = e.Kids[len(e.Kids)-1].Bare()
	}
	if e.Kind != tree.Call {
		return false
	}
	f := e.Kids[0].Object
	return f != nil && f.Storage == tree.Function && f.Func == nil &&
		(f.Name == "malloc" || f.Name == "calloc" || f.Name == "aligned_alloc")
}
