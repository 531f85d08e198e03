package affine

import (
	"encoding/binary"
	"slices"

	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/loopnest"
)

// What a load finds is unknown, but it is a function of its address and of the last statement that may have stored
// there. So `l.n` is one symbol throughout a loop whose stores cannot reach it. Each kind of load has a stand-in
// variable, which just those statements change; the search for values then treats it as it does any other.

// Limits on the lists that tell stores apart. Beyond them, any store may change any load.
const (
	maxWatches   = 256
	maxWatchWork = 2_000_000 // statements tested, for one function
)

// A watch lists the statements that may change what a read finds.
type watch struct {
	read    effects.Access
	changes positions
}

// load returns the value of an element, a member or a cell.
func (v *Values) load(e *ir.Expr, n *ir.Node) Form {
	version := v.before(v.changes.standInFor(e), n)
	if f := v.stored(e, symbolOf(version), n); f.Valid() {
		return f
	}
	s, isNew := v.function(Unknown, ir.OpDeref, e, v.identify([]Form{version}, e, n))
	if !isNew {
		return s.Form()
	}
	s.typ, s.inexact = e.Type, e
	s.facts = v.within(s.Form(), e.Type)
	if first := symbolOf(version); first != nil && first.Kind == Input && v.isFreeMember(e, n) {
		s.Kind, s.inexact = Input, nil
		s.Var = ir.NewVar(e.Shown(), e.Type, -1)
	}
	return s.Form()
}

// stored returns the value of e at n if the last statement that may have changed it surely did: by a store to that
// place, or by a copy of the whole structure. Otherwise it returns an invalid form.
func (v *Values) stored(e *ir.Expr, version *Symbol, n *ir.Node) (f Form) {
	f = invalid
	if version == nil || version.node == nil || version.InCycle || v.changes.moved != nil || e.Type.IsFloat() {
		return f
	}
	store := version.node
	if store == n || store.Kind != ir.Assign || v.loopOf(store) != version.loop || !version.loop.Contains(n) ||
		!v.forest.Dominates(store, n) {
		return f
	}
	v.recurse(func() {
		if copied := sameMemberOf(store.Src, e, store.Dst); copied != nil && store.Src.Op.IsPlace() && e.Type.IsScalar() {
			f = v.load(copied, store)
		} else if store.Dst.Type == e.Type && e.Type.IsScalar() && store.Dst.Op != ir.OpVar && store.Dst.Root() == e.Root() &&
			slices.EqualFunc(v.identify(nil, store.Dst, store), v.identify(nil, e, n), Form.Equal) {
			f = v.Of(store.Src, store)
		}
	})
	return f
}

// sameMemberOf returns the member of original that e is of the variable copied, or nil if e is no such member.
func sameMemberOf(original, e, copied *ir.Expr) *ir.Expr {
	switch {
	case e.Op != ir.OpMember:
		return nil
	case e.Args[0] == copied && copied.Op == ir.OpVar:
		return ir.Member(original, e.Field)
	}
	if outer := sameMemberOf(original, e.Args[0], copied); outer != nil {
		return ir.Member(outer, e.Field)
	}
	return nil
}

// A Row is a pointer that is loaded from a table which a loop does not change, as a[i] is in a[i][j].
type Row struct {
	Table Table
	Slot  []Form // where in the table it lies: a form for each subscript, or for each pointer that is followed
}

// A Table identifies a table of pointers.
type Table struct {
	root, version *Symbol
	field         *ir.Field // of the pointers, if they are members
	depth         int
}

// RowOf reports whether a base is a row of a table that l does not change.
func (v *Values) RowOf(base *Symbol, l *loopnest.Loop) (row Row, ok bool) {
	if base.op != ir.OpDeref || levelOf(base.operands[0]) >= l.Depth || symbolOf(base.operands[0]) == nil {
		return row, false
	}
	root, offset := v.split(base.operands[1])
	switch {
	case root == nil:
		return row, false
	case root.Level >= l.Depth:
		if row, ok = v.RowOf(root, l); !ok {
			return row, false
		}
		root = row.Table.root
	}
	row.Slot = append(append(row.Slot, offset), base.operands[2:]...)
	row.Table = Table{root, symbolOf(base.operands[0]), base.Source.Field, len(row.Slot)}
	return row, true
}

// identify appends forms that say which place e is: its address, or for a part of a variable the steps to it, which
// are known even where the extents are not.
func (v *Values) identify(forms []Form, e *ir.Expr, n *ir.Node) []Form {
	root := e.Root()
	if root == nil || root.Type.Kind != ir.Array {
		return append(forms, v.address(e, n))
	}
	forms = append(forms, v.AddressOf(root).Form())
	for _, step := range v.Locate(e, n).Steps {
		if step.Field != nil {
			step.Index = constant(step.Field.Offset)
		}
		forms = append(forms, step.Index)
	}
	return forms
}

// isFreeMember reports whether e is a member such as `l.n` whose first value the caller
// chooses as freely as that of a parameter.
func (v *Values) isFreeMember(e *ir.Expr, n *ir.Node) bool {
	if e.Op != ir.OpMember {
		return false
	}
	address := v.address(e, n)
	base := pointerIn(address)
	if base == nil || len(address.Terms) > 1 {
		return false
	}
	if base.Kind != Address {
		return base.Kind == Input
	}
	return v.isParameter(base.Var) || base.Var.Global != nil && !base.Var.Global.Const
}

func newStandIn() *ir.Var { return ir.NewVar("memory", ir.VoidType, -1) }

func isStandIn(x *ir.Var) bool { return x.Type == ir.VoidType }

// standInFor returns a variable that changes wherever a load from the place may come to find another value.
func (c *changes) standInFor(place *ir.Expr) *ir.Var {
	root := place.Root()
	if root != nil && (root.Type.Element().IsScalar() || root.Global != nil && root.Global.Const) {
		return root // there are no members to tell apart, or no changes
	}
	var room [64]byte
	key := appendKind(room[:0], place)
	if x := c.standIns[string(key)]; x != nil {
		return x
	}
	x := newStandIn()
	switch {
	case c.watch(x, effects.Access{Ref: place, Var: root}):
	case root != nil:
		x = root
	default:
		x = c.memory
	}
	c.standIns[string(key)] = x
	return x
}

// appendKind appends all that [effects.Aliases.MayAlias] looks at in a place, which is all but its subscripts.
func appendKind(b []byte, e *ir.Expr) []byte {
	for ; ; e = e.Args[0] {
		b = append(b, byte(e.Op), byte(e.Type.Kind), e.Type.Bits, byte(len(e.Args)))
		b = append(append(b, e.Type.Name...), 0)
		switch {
		case e.Op == ir.OpMember:
			b = append(append(b, e.Field.Name...), 0)
		case e.Op == ir.OpVar:
			return binary.AppendVarint(b, int64(e.Var.ID))
		case len(e.Args) == 0:
			return b
		}
	}
}

// watch gives x the list of the statements that may change what a read finds. It reports whether the limits allow it.
func (c *changes) watch(x *ir.Var, read effects.Access) bool {
	if len(c.watches) >= maxWatches || c.watchWork > maxWatchWork {
		return false
	}
	candidates := &c.cells
	if read.Var != nil && !c.aliases.Exposed(read.Var) {
		candidates = c.of(read.Var)
	}
	w := &watch{read: read}
	for _, chunk := range *candidates {
		c.watchWork += len(chunk)
		for _, at := range chunk {
			if c.mayAlter(c.stmts[at], read) {
				w.changes.add(at)
			}
		}
	}
	c.watches[x] = w
	return true
}

// mayAlter reports whether s may change what a later read finds.
func (c *changes) mayAlter(s ir.Stmt, read effects.Access) bool {
	for a := range effects.Accesses(s) {
		if a.Changes() && c.aliases.MayAlias(a, read) {
			return true
		}
	}
	return false
}
