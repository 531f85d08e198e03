package bisim

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"transcheck/internal/smt"
	"transcheck/ir"
	"transcheck/ir/interp"
)

// An atom is a value of one side's state that a relation may speak of.
type atom struct {
	name    string
	side    int
	class   string // atoms of one class may be equal; none if empty
	numeric bool   // it takes part in linear equations
	simple  bool   // a variable or a constant
	outcome bool   // an array parameter that changes
	weight  int    // the score, in aligning runs, for the other side having the same value

	expr   *ir.Expr // if it is one
	faults bool     // it is an expression that may fault
	term   func(*smt.State) *smt.Term
	value  func(*interp.State) uint64  // nil if runs do not show it, and then it is taken for zero
	set    func(*smt.State, *smt.Term) // not nil if it is a free variable at this cut point, which an equation may replace
	plain  bool                        // its term does not depend on another atom's
}

// in returns the atom's value, and says that it does not fault.
func (a *atom) in(states [2]*smt.State) (value, defined *smt.Term) {
	if state := states[a.side]; a.term != nil {
		return a.term(state), state.True
	}
	return states[a.side].Eval(a.expr)
}

// The candidates of a cut point are its atoms, and the facts worth trying that concern only them.
type candidates struct {
	atoms  []*atom
	bounds [][2]int // differences that may be bounded above; -1 stands for zero
	guards []int    // conditions under which more may hold
}

// A collector collects the candidates of one cut point.
type collector struct {
	*product
	candidates
	side  int
	node  *ir.Node
	index map[string]int // of the atoms, by name
}

func (g *product) candidatesAt(side int, n *ir.Node) *candidates {
	c := g.graphs[side].cuts[n]
	if c.candidates == nil {
		l := &collector{product: g, side: side, node: n, index: map[string]int{}}
		l.variables()
		l.memory()
		if g.vocabulary >= expressions {
			l.expressions()
		}
		if g.vocabulary >= quadratic {
			l.products()
		}
		c.candidates = &l.candidates
	}
	return c.candidates
}

func (l *collector) add(a *atom) int {
	at, known := l.index[a.name]
	if !known {
		a.side = l.side
		if l.node.Kind == ir.Entry {
			a.set = nil
		}
		at = len(l.atoms)
		l.index[a.name] = len(l.atoms)
		l.atoms = append(l.atoms, a)
	}
	return at
}

func classOf(t *ir.Type) string {
	return strings.Repeat("[]", len(t.Extents())) + t.Element().Unbounded().String()
}

func isNumeric(t *ir.Type) bool { return t.IsInteger() && t.Kind != ir.U64 }

func (l *collector) prime(name string) string { return name + [...]string{"", "'"}[l.side] }

// shared reports whether v is the same unchanging parameter in both versions.
func (l *collector) shared(v *ir.Var) bool {
	a, b := l.Version(old, v), l.Version(newer, v)
	return l.Fixed[old][a] && l.Fixed[newer][b] && a.ID == b.ID
}

func (l *collector) text(e *ir.Expr) string {
	var primed func(*ir.Expr) *ir.Expr
	primed = func(e *ir.Expr) *ir.Expr {
		if e.Op == ir.OpVar && !l.shared(e.Var) && (e.Var.Global == nil || !e.Var.Global.Const) {
			return ir.NewVar(l.prime(e.Var.Name), e.Type, 0).Ref
		}
		return e.MapArgs(primed)
	}
	return primed(e).String()
}

func (l *collector) available(v *ir.Var) bool {
	return l.Fixed[l.side][v] || v.Type.Kind == ir.Array || l.Live(l.side, v, l.node)
}

func (l *collector) variables() {
	f := l.Funcs[l.side]
	if l.side == old && l.vocabulary >= affine {
		l.expression(ir.BoolConst(true))
		l.expression(ir.BoolConst(false))
	}
	for _, v := range f.Vars {
		if isObject := l.InMemory(v) && !v.Type.IsScalar(); l.available(v) && !isObject && v.Constant() == nil {
			l.variable(v)
		} else if isObject && v.Global == nil {
			l.localExtents(v)
		}
	}
	l.ghosts()
	if l.node == f.Exit && f.Result != nil {
		l.result(f.Signature)
	}
}

// canonical gives equal outcomes equal bits. Runs say nothing of pointers, whose bits are accidents.
func canonical(v interp.Value) uint64 {
	switch {
	case v.Type.Kind == ir.Pointer:
		return 0
	case v.Type.IsFloat() && math.IsNaN(v.Float()):
		return math.MaxUint64
	}
	return v.Bits
}

func hash(sum uint64, t *ir.Type, values ...uint64) uint64 {
	for _, bits := range values {
		bits = canonical(interp.Value{Type: t, Bits: bits})
		sum = (sum ^ bits ^ bits>>31 + 1) * 0x9e3779b97f4a7c15
	}
	return sum
}

// Weights. A counter says little, since a loop may well be numbered anew.
const (
	counterWeight = 1
	scalarWeight  = 4
	memoryWeight  = 8
)

func (l *collector) variable(v *ir.Var) {
	a := &atom{
		name: l.text(v.Ref), class: classOf(v.Type), numeric: isNumeric(v.Type), simple: true, expr: v.Ref,
		plain: !l.InMemory(v), term: func(s *smt.State) *smt.Term { return s.Get(v) },
		value: func(s *interp.State) uint64 { return canonical(s.Value(v)) },
	}
	if l.side == newer && l.shared(v) {
		a.class = ""
		a.numeric = false
		a.simple = false
	}
	if !l.Fixed[l.side][v] {
		a.weight = scalarWeight
		if l.graphs[l.side].stepOf(v) != 0 {
			a.weight = counterWeight
		}
		if a.plain {
			a.set = func(s *smt.State, x *smt.Term) { s.Set(v, x) }
		}
	}
	l.add(a)
	if v.Type.Kind != ir.Array {
		return
	}
	a.weight *= memoryWeight / scalarWeight
	a.outcome = a.weight > 0 && int(v.ID) < len(l.Funcs[l.side].Params)
	a.value = nil
	if !l.shared(v) {
		a.value = func(s *interp.State) uint64 { return hash(0, v.Type.Element(), s.Elements(v)...) }
	}
	if int(v.ID) >= len(l.Funcs[l.side].Params) {
		l.localExtents(v)
		return
	}
	for d, extent := range v.Type.Extents() {
		if l.side == old && extent.Any(func(e *ir.Expr) bool { return e.Op == ir.OpVar && !l.Fixed[old][e.Var] }) {
			l.extent(v, d)
		}
	}
}

func (l *collector) localExtents(v *ir.Var) {
	if l.HasFixedShape(v) {
		return
	}
	for d := range v.Type.Extents() {
		l.extent(v, d).set = func(s *smt.State, x *smt.Term) { s.SetExtents(v, slices.Replace(s.Extents(v), d, d+1, x)) }
	}
}

// ghosts adds the parts of the state that the program cannot name. Runs show only whether a variable is set.
func (l *collector) ghosts() {
	for _, v := range l.Funcs[l.side].Vars {
		for _, ghost := range l.Ghosts(v) {
			a := &atom{
				name: l.prime(ghost.Name), class: ghost.Name, plain: true,
				term: func(s *smt.State) *smt.Term { return s.Get(ghost) },
				set:  func(s *smt.State, x *smt.Term) { s.Set(ghost, x) },
			}
			switch {
			case ghost == l.SetFlag(v) && !l.available(v):
				continue
			case ghost == l.SetFlag(v):
				a.class = classOf(ghost.Type)
				a.value = func(s *interp.State) uint64 {
					_, isSet := s.Eval(v.Ref)
					return uint64(oneIf(isSet))
				}
			case l.InMemory(v) && l.hasNewObjects():
				a.class = classOf(ghost.Type) // the other version may have it by another name
			}
			l.add(a)
		}
	}
}

// hasNewObjects reports whether either version has a local in memory that the other lacks.
func (l *collector) hasNewObjects() bool {
	return slices.ContainsFunc(slices.Concat(l.Funcs[old].Vars, l.Funcs[newer].Vars), func(v *ir.Var) bool {
		return v.Global == nil && l.InMemory(v) && (l.Version(old, v) == nil || l.Version(newer, v) == nil)
	})
}

// result adds what a version that has come to its exit returns.
func (l *collector) result(sig *ir.Signature) {
	a := &atom{name: l.prime("result"), class: classOf(sig.Result), numeric: isNumeric(sig.Result), simple: true}
	a.term = func(s *smt.State) *smt.Term {
		value, _ := s.Returned(sig)
		return value
	}
	if sig.Result.IsScalar() {
		a.value = func(s *interp.State) uint64 { return canonical(s.Result()) }
	}
	l.add(a)
	if sig.ResultUnset {
		l.add(&atom{
			name: l.prime("set(result)"), class: classOf(ir.BoolType), value: func(*interp.State) uint64 { return 1 },
			term: func(s *smt.State) *smt.Term {
				_, isSet := s.Returned(sig)
				return isSet
			},
		})
	}
}

func (l *collector) extent(v *ir.Var, d int) *atom {
	a := &atom{
		name: fmt.Sprintf("extent(%s, %d)", l.prime(v.Name), d), class: "int", numeric: true, simple: true, plain: true,
		term:  func(s *smt.State) *smt.Term { return s.Extents(v)[d] },
		value: func(s *interp.State) uint64 { return uint64(s.Extent(v, d)) },
	}
	l.add(a)
	if l.node.Kind == ir.Entry {
		return &atom{} // nothing is set at the entry
	}
	return a
}

// memoryNames are those of the atoms for the parts of a state, which the printed relation sums up.
var memoryNames = [...]string{smt.Heap: "all memory", smt.Sizes: "its sizes", smt.Next: "its blocks"}

const outerMemory = "the caller's memory"

func (l *collector) memory() {
	for part, name := range memoryNames {
		l.add(&atom{
			name: l.prime(name), class: name, plain: true,
			term: func(s *smt.State) *smt.Term { return s.Parts[part] },
			set:  func(s *smt.State, x *smt.Term) { s.Parts[part] = x },
		})
	}
	l.add(&atom{
		name: l.prime(outerMemory), class: outerMemory, weight: memoryWeight, term: l.outerHeap,
		value: func(s *interp.State) (sum uint64) {
			for k, cell := range s.Input().Cells {
				sum = hash(sum, cell.Type, s.Cell(k)...)
			}
			return sum
		},
	})
}
