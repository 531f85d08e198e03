// Package typing lists the types at which a proof must try the metavariables of a rule.
//
//	u := typing.NewUniverse(literals)
//	u.Relate(false, pattern)
//	err := u.Complete()
//	b := typing.Binding{}
//	u.Solve(b, metas, typing.Matchable(pattern), spend, func() bool { return prove(b) })
//
// A binding gives each metavariable a leaf: a typed name that stands for any variable, constant or expression.
package typing

import (
	"errors"
	"math"
	"slices"
	"strconv"

	"transcheck/ir"
)

// A Universe says what each metavariable must be tried as, so that every program's binding is like one of those.
//
// Memory has no types in the encoding, so values that are only moved about and compared for sameness all behave as
// int does. Metavariables whose types constrain one another form a family, and a family takes every basic type
// only if an operator, a constant or a test of types touches it. Pointers go one level deeper, and arrays one
// dimension further, than the rule can tell apart.
type Universe struct {
	literals Literals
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

// NewUniverse returns a universe that has yet to hear of the rule's patterns and predicates.
func NewUniverse(literals Literals) *Universe {
	return &Universe{
		literals: literals, rank: 1, family: map[*ir.Var]*ir.Var{}, places: map[*ir.Var]bool{},
		pointers: map[string]bool{}, names: map[*ir.Var]string{}, choices: map[*ir.Var][]*ir.Expr{},
	}
}

// Complete must follow the last pattern and predicate, and come before the first choice.
func (u *Universe) Complete() error {
	u.depth += len(u.pointers)
	if u.depth > maxDepth {
		return errors.New("the rule follows too many pointers for every type to be tried")
	}
	return nil
}

// Rank returns the most dimensions that an array is tried with.
func (u *Universe) Rank() int { return u.rank }

// NotePredicate takes in the use of a predicate other than `stmt`.
func (u *Universe) NotePredicate(a Predicate) {
	var sides []ir.Stmt
	for _, term := range a.Terms {
		sides = append(sides, ir.Stmt{Src: term})
	}
	switch a.Name {
	case "type", "same_type", "is", "value":
		u.Relate(true, sides...)
	case "may_point":
		u.pointers[a.Terms[0].String()] = true
	default:
		for _, side := range sides {
			u.Relate(false, side)
		}
	}
	for t, depth, rank := a.Type, 0, 1; t != nil; t = t.Elem {
		switch t.Kind {
		case ir.Pointer:
			depth++
		case ir.Array:
			rank++
		}
		u.depth, u.rank = max(u.depth, depth), max(u.rank, rank)
	}
}

// Relate puts the metavariables of some statements in one family, but for each subscript, which has its own.
func (u *Universe) Relate(typed bool, stmts ...ir.Stmt) {
	var members []*ir.Var
	var walk func(e *ir.Expr)
	walk = func(e *ir.Expr) {
		switch {
		case e == nil || IsWildcard(e):
		case e.Op == ir.OpVar:
			members, typed = append(members, e.Var), typed || e.Var.Meta == ir.MetaConst
		case e.Op == ir.OpIndex:
			u.rank = max(u.rank, len(e.Args))
			walk(e.Args[0])
			for _, subscript := range e.Args[1:] {
				u.Relate(false, ir.Stmt{Src: subscript})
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

func (u *Universe) root(v *ir.Var) *ir.Var {
	for u.family[v] != nil {
		v = u.family[v]
	}
	return v
}

var basicKinds = []ir.Kind{ir.Int, ir.Float, ir.Bool, ir.I8, ir.I16, ir.I32, ir.I64, ir.U8, ir.U16, ir.U32, ir.U64, ir.F32}

// scalars returns the types, arrays aside, that v is tried at.
func (u *Universe) scalars(v *ir.Var) []*ir.Type {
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
func (u *Universe) name(v *ir.Var) string {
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

// Of returns what v is tried as. An operator is an expression with nothing but its Op.
func (u *Universe) Of(v *ir.Var) []*ir.Expr {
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

func (u *Universe) ofType(v *ir.Var, t *ir.Type) []*ir.Expr {
	name := u.name(v)
	list := []*ir.Expr{Leaf(v.Meta, name, t)}
	switch {
	case v.Meta == ir.MetaConst && t.Kind == ir.Pointer:
		return []*ir.Expr{{Op: ir.OpConst, Type: t}}
	case v.Meta == ir.MetaConst:
		return list
	case v.Meta == ir.MetaExpr && u.places[v]:
		list = append(list, Leaf(ir.MetaVar, name, t), CellAt(name, t))
		for rank := 1; rank <= u.rank; rank++ {
			list = append(list, ElementOf(name, t, rank))
		}
	}
	for rank := 1; rank <= u.rank; rank++ {
		list = append(list, ArrayOf(name, t, rank))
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

// Leaf returns a name of a type that stands for any variable, any constant or any expression, by its kind.
func Leaf(kind ir.MetaKind, name string, t *ir.Type) *ir.Expr {
	v := ir.NewVar(name, t, 0)
	v.Meta = kind
	return v.Ref
}

// IsVariable reports whether e is a leaf that stands for any variable.
func IsVariable(e *ir.Expr) bool { return e != nil && e.Op == ir.OpVar && e.Var.Meta == ir.MetaVar }

// IsOpaque reports whether e is a leaf that stands for any expression.
func IsOpaque(e *ir.Expr) bool { return e.Op == ir.OpVar && e.Var.Meta == ir.MetaExpr }

// ArrayOf returns a leaf that stands for any array of a rank.
func ArrayOf(name string, elem *ir.Type, rank int) *ir.Expr {
	for range rank {
		elem = ir.ArrayOf(ir.IntConst(1), elem)
	}
	return Leaf(ir.MetaVar, name, elem)
}

func subscripts(name string, rank int) []*ir.Expr {
	list := make([]*ir.Expr, rank)
	for k := range list {
		list[k] = Leaf(ir.MetaExpr, name+"."+strconv.Itoa(k+1), ir.IntType)
	}
	return list
}

// ElementOf returns any element of any array of a rank.
func ElementOf(name string, t *ir.Type, rank int) *ir.Expr {
	return &ir.Expr{Op: ir.OpIndex, Type: t, Args: append([]*ir.Expr{ArrayOf(name, t, rank)}, subscripts(name, rank)...)}
}

// CellAt returns what any pointer leads to.
func CellAt(name string, t *ir.Type) *ir.Expr {
	return &ir.Expr{Op: ir.OpDeref, Type: t, Args: []*ir.Expr{Leaf(ir.MetaExpr, name+".at", ir.PointerTo(t))}}
}

// IsWildcard reports whether e is `_`.
func IsWildcard(e *ir.Expr) bool { return e != nil && e.Op == ir.OpVar && e.Var.Meta == ir.MetaAny }

// IsOperand reports whether a metavariable stands for a part of an expression, and so has a type.
func IsOperand(v *ir.Var) bool {
	return v.Meta == ir.MetaVar || v.Meta == ir.MetaConst || v.Meta == ir.MetaExpr || v.Meta == ir.MetaOp
}

// Literals holds the metavariables that stand for the numbers in patterns, whose types a pattern leaves open.
type Literals map[*ir.Var]*ir.Expr

// Named returns e with a new metavariable for each wildcard and each number, and appends them to a list.
func (l Literals) Named(e *ir.Expr, list *[]*ir.Var) *ir.Expr {
	switch {
	case e == nil:
		return nil
	case IsWildcard(e), e.Op == ir.OpConst && (e.Type.IsInteger() || e.Type.IsFloat()):
		v := ir.NewVar("_", nil, -1)
		v.Meta = ir.MetaExpr
		if e.Op == ir.OpConst {
			v.Meta, l[v] = ir.MetaConst, e
		}
		*list = append(*list, v)
		return v.Ref
	}
	return e.MapArgs(func(arg *ir.Expr) *ir.Expr { return l.Named(arg, list) })
}
