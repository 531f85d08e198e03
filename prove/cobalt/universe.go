package cobalt

import (
	"errors"
	"math"
	"slices"
	"strconv"

	"transcheck/ir"
	"transcheck/trans/syntax"
)

// A universe says what each metavariable must be tried as, so that every program's binding is like one of those.
//
// Memory has no types in the encoding, so values that are only moved about and compared for sameness all behave as
// int does. Metavariables whose types constrain one another form a family, and a family takes every basic type
// only if an operator, a constant or a test of types touches it. Pointers go one level deeper, and arrays one
// dimension further, than the rule can tell apart.
type universe struct {
	literals map[*ir.Var]*ir.Expr
	family   map[*ir.Var]*ir.Var // union-find
	typed    []*ir.Var           // members of the families whose types matter
	places   map[*ir.Var]bool    // those that stand as a target or under &
	pointers map[string]bool     // what is followed, freed or has its address taken
	depth    int                 // of the deepest pointer type that the rule names
	rank     int                 // one more than the most subscripts that it writes
	names    map[*ir.Var]string
	choices  map[*ir.Var][]*ir.Expr
}

const maxDepth = 3

func newUniverse(c *claim) (*universe, error) {
	u := &universe{
		literals: c.literals, rank: 1, family: map[*ir.Var]*ir.Var{}, places: map[*ir.Var]bool{},
		pointers: map[string]bool{}, names: map[*ir.Var]string{}, choices: map[*ir.Var][]*ir.Expr{},
	}
	for _, a := range c.atoms {
		u.noteAtom(a)
	}
	for _, s := range c.replacements() {
		switch {
		case s.Kind == ir.Return:
			u.relate(false, s, c.action.Old[0].Stmt)
		case c.action.Kind == syntax.ReplaceIn:
			u.relate(false, s, ir.Stmt{Src: c.oldExpr})
		default:
			u.relate(false, s)
		}
	}
	for _, w := range append(c.hints, c.witness) {
		if w != nil && w.State != nil {
			u.noteWitness(w.State)
		}
	}
	u.depth += len(u.pointers)
	if u.depth > maxDepth {
		return nil, errors.New("the rule follows too many pointers for every type to be tried")
	}
	return u, nil
}

func (u *universe) noteAtom(a *cond) {
	var sides []ir.Stmt
	for _, term := range a.terms {
		sides = append(sides, ir.Stmt{Src: term})
	}
	switch a.name {
	case "stmt":
		u.relate(false, a.pattern.Stmt)
	case "type", "same_type", "is", "value":
		u.relate(true, sides...)
	case "may_point":
		u.pointers[a.terms[0].String()] = true
	default:
		for _, side := range sides {
			u.relate(false, side)
		}
	}
	for t, depth, rank := a.typ, 0, 1; t != nil; t = t.Elem {
		switch t.Kind {
		case ir.Pointer:
			depth++
		case ir.Array:
			rank++
		}
		u.depth, u.rank = max(u.depth, depth), max(u.rank, rank)
	}
}

func (u *universe) noteWitness(e *ir.Expr) {
	switch e.Op {
	case ir.OpAnd:
		u.noteWitness(e.Args[0])
		u.noteWitness(e.Args[1])
	case ir.OpEq:
		u.relate(false, ir.Stmt{Dst: e.Args[0], Src: e.Args[1]})
	default:
		u.relate(true, ir.Stmt{Src: e})
	}
}

// relate puts the metavariables of some statements in one family, but for each subscript, which has its own.
func (u *universe) relate(typed bool, stmts ...ir.Stmt) {
	var members []*ir.Var
	var walk func(e *ir.Expr)
	walk = func(e *ir.Expr) {
		switch {
		case e == nil || isWildcard(e):
		case e.Op == ir.OpVar:
			members, typed = append(members, e.Var), typed || e.Var.Meta == ir.MetaConst
		case e.Op == ir.OpIndex:
			u.rank = max(u.rank, len(e.Args))
			walk(e.Args[0])
			for _, subscript := range e.Args[1:] {
				u.relate(false, ir.Stmt{Src: subscript})
			}
		case e.Op == ir.OpDeref || e.Op == ir.OpAddr:
			u.pointers[e.String()] = true
			if e.Op == ir.OpAddr {
				u.places[e.Args[0].Var] = true
			}
			walk(e.Args[0])
		default:
			typed = true
			for _, arg := range e.Args {
				walk(arg)
			}
		}
	}
	for _, s := range stmts {
		walk(s.Dst)
		walk(s.Src)
		typed = typed || s.Kind == ir.Write || s.Kind == ir.Read
		switch {
		case s.Kind == ir.Free:
			u.pointers["*"+s.Src.String()] = true
		case s.Kind != ir.Skip && s.Dst != nil:
			u.places[s.Dst.Var] = true
		}
	}
	for _, v := range members {
		if root := u.root(v); root != u.root(members[0]) {
			u.family[root] = u.root(members[0])
		}
	}
	if typed {
		u.typed = append(u.typed, members...)
	}
}

func (u *universe) root(v *ir.Var) *ir.Var {
	for u.family[v] != nil {
		v = u.family[v]
	}
	return v
}

var basicKinds = []ir.Kind{ir.Int, ir.Float, ir.Bool, ir.I8, ir.I16, ir.I32, ir.I64, ir.U8, ir.U16, ir.U32, ir.U64, ir.F32}

// scalars returns the types, arrays aside, that v is tried at.
func (u *universe) scalars(v *ir.Var) []*ir.Type {
	kinds, depth := basicKinds[:1], u.depth
	if slices.ContainsFunc(u.typed, func(w *ir.Var) bool { return u.root(w) == u.root(v) }) {
		kinds, depth = basicKinds, depth+1
	}
	var types []*ir.Type
	for _, kind := range kinds {
		types = append(types, ir.Basic(kind))
	}
	for i := range depth * len(kinds) {
		types = append(types, ir.PointerTo(types[i]))
	}
	return types
}

// name returns a name for v that no other metavariable has.
func (u *universe) name(v *ir.Var) string {
	if u.names[v] == "" {
		name := v.Name
		for _, taken := range u.names {
			if taken == v.Name {
				name = v.Name + "'" + strconv.Itoa(len(u.names))
			}
		}
		u.names[v] = name
	}
	return u.names[v]
}

// of returns what v is tried as. An operator is an expression with nothing but its Op.
func (u *universe) of(v *ir.Var) []*ir.Expr {
	if u.choices[v] != nil {
		return u.choices[v]
	}
	var list []*ir.Expr
	switch {
	case v.Meta == ir.MetaOp:
		for _, op := range ir.Ops(ir.Op.IsBinary) {
			list = append(list, &ir.Expr{Op: op})
		}
	case u.literals[v] != nil:
		list = literalsLike(u.literals[v])
	default:
		for _, t := range u.scalars(v) {
			list = append(list, u.ofType(v, t)...)
		}
		if v.Meta != ir.MetaVar {
			list = append(list, &ir.Expr{Op: ir.OpConst, Type: ir.NilType})
		}
	}
	u.choices[v] = list
	return list
}

func (u *universe) ofType(v *ir.Var, t *ir.Type) []*ir.Expr {
	name := u.name(v)
	list := []*ir.Expr{leaf(v.Meta, name, t)}
	switch {
	case v.Meta == ir.MetaConst && t.Kind == ir.Pointer:
		return []*ir.Expr{{Op: ir.OpConst, Type: t}}
	case v.Meta == ir.MetaConst:
		return list
	case v.Meta == ir.MetaExpr && u.places[v]:
		list = append(list, leaf(ir.MetaVar, name, t), cellAt(name, t))
		for rank := 1; rank <= u.rank; rank++ {
			list = append(list, elementOf(name, t, rank))
		}
	}
	for rank := 1; rank <= u.rank; rank++ {
		list = append(list, arrayOf(name, t, rank))
	}
	return list
}

// literalsLike returns the literals of a program that a number in a pattern may match.
func literalsLike(e *ir.Expr) []*ir.Expr {
	var list []*ir.Expr
	for _, kind := range basicKinds {
		switch t := ir.Basic(kind); {
		case t.IsInteger() && e.Type.IsInteger() && t.Wrap(e.Int()) == e.Int(),
			kind == ir.Float && e.Type.IsFloat(),
			kind == ir.F32 && e.Type.IsFloat() && math.Float64bits(float64(float32(e.Float()))) == e.Bits:
			list = append(list, &ir.Expr{Op: ir.OpConst, Type: t, Bits: e.Bits})
		}
	}
	return list
}

// leaf returns a name of a type that stands for any variable, any constant or any expression, by its kind.
func leaf(kind ir.MetaKind, name string, t *ir.Type) *ir.Expr {
	v := ir.NewVar(name, t, 0)
	v.Meta = kind
	return v.Ref
}

func isVariable(e *ir.Expr) bool { return e != nil && e.Op == ir.OpVar && e.Var.Meta == ir.MetaVar }

func isOpaque(e *ir.Expr) bool { return e.Op == ir.OpVar && e.Var.Meta == ir.MetaExpr }

func arrayOf(name string, elem *ir.Type, rank int) *ir.Expr {
	for range rank {
		elem = ir.ArrayOf(ir.IntConst(1), elem)
	}
	return leaf(ir.MetaVar, name, elem)
}

func subscripts(name string, rank int) []*ir.Expr {
	list := make([]*ir.Expr, rank)
	for k := range list {
		list[k] = leaf(ir.MetaExpr, name+"."+strconv.Itoa(k+1), ir.IntType)
	}
	return list
}

func elementOf(name string, t *ir.Type, rank int) *ir.Expr {
	return &ir.Expr{Op: ir.OpIndex, Type: t, Args: append([]*ir.Expr{arrayOf(name, t, rank)}, subscripts(name, rank)...)}
}

func cellAt(name string, t *ir.Type) *ir.Expr {
	return &ir.Expr{Op: ir.OpDeref, Type: t, Args: []*ir.Expr{leaf(ir.MetaExpr, name+".at", ir.PointerTo(t))}}
}
