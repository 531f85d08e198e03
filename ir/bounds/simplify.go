package bounds

import (
	"slices"

	"transcheck/ir"
)

// maxParts bounds the expressions that are simplified, since collecting terms is quadratic in their number.
const maxParts = 500

// Facts are inequalities that hold where an expression stands. The zero value knows nothing.
type Facts struct {
	nonNegative []sum
}

// With returns f and the fact that low <= high.
func (f Facts) With(low, high *ir.Expr) Facts {
	if !isSmall(low) || !isSmall(high) {
		return f
	}
	return Facts{conjuncts(slices.Clip(f.nonNegative), sumOf(high).minus(sumOf(low)))}
}

// conjuncts appends s >= 0, split at each min or max that makes it a conjunction.
func conjuncts(list []sum, s sum) []sum {
	at := slices.IndexFunc(s.terms, term.needsBoth)
	if at < 0 || len(list) > maxParts {
		return append(list, s)
	}
	for _, arg := range s.terms[at].atom.Args {
		list = conjuncts(list, s.replace(at, sumOf(arg)))
	}
	return list
}

// needsBoth reports whether a sum with this term is non-negative just if it is so with each operand for the atom.
func (t term) needsBoth() bool {
	return t.atom.Op == ir.OpMin && t.times > 0 || t.atom.Op == ir.OpMax && t.times < 0
}

func (t term) isExtreme() bool { return t.atom.Op == ir.OpMin || t.atom.Op == ir.OpMax }

// show reports whether a short search shows that s >= 0.
func (f Facts) show(s sum) bool {
	fuel := 200
	return search(s, f.nonNegative, &fuel)
}

// search takes apart the mins, maxes and quotients of s, and cancels its atoms against facts, latest first.
func search(s sum, facts []sum, fuel *int) bool {
	if *fuel--; *fuel < 0 || s.overflow || len(s.terms) == 0 {
		return s.isNumber() && s.constant >= 0
	}
	with := func(at, arg int) bool { return search(s.replace(at, sumOf(s.terms[at].atom.Args[arg])), facts, fuel) }
	if at := slices.IndexFunc(s.terms, term.needsBoth); at >= 0 {
		return with(at, 0) && with(at, 1)
	}
	if at := slices.IndexFunc(s.terms, term.isExtreme); at >= 0 {
		return with(at, 0) || with(at, 1)
	}
	for i, fact := range slices.Backward(facts) {
		for _, t := range fact.terms {
			if at := s.index(t.atom); at >= 0 && (s.terms[at].times > 0) == (t.times > 0) {
				k := s.terms[at].times
				if search(s.times(max(t.times, -t.times)).plus(-max(k, -k), fact), facts[:i], fuel) {
					return true
				}
				break
			}
		}
	}
	at := slices.IndexFunc(s.terms, term.isFloor)
	return at >= 0 && search(s.unfloored(at), facts, fuel)
}

func (t term) isFloor() bool {
	return t.atom.Op == ir.OpFloorDiv && t.atom.Args[1].Op == ir.OpConst && t.atom.Args[1].Int() > 0
}

// unfloored returns a sum without the quotient of one term, whose being non-negative implies that s is.
// If the term's coefficient is 1 or -1 the two are equivalent.
func (s sum) unfloored(at int) sum {
	k, args := s.terms[at].times, s.terms[at].atom.Args
	by, dividend := args[1].Int(), sumOf(args[0])
	made := s.without(at).times(by).plus(k, dividend).plus(by-1, number(1))
	return made.plus(-max(k, 0), number(by-1))
}

// Simplify returns an int expression as a sum, or as a min or max of sums, without operands that cannot win.
// In a comparison it simplifies both sides, and decides it if it can. It returns anything else as it is.
func (f Facts) Simplify(e *ir.Expr) *ir.Expr {
	switch {
	case !isSmall(e):
		return e
	case e.Op.IsComparison() && e.Args[0].Type == ir.IntType:
		return f.comparison(e)
	case e.Type != ir.IntType:
		return e
	}
	s := f.sumOf(e)
	if at := slices.IndexFunc(s.terms, term.isExtreme); at >= 0 && !slices.ContainsFunc(s.terms[at+1:], term.isExtreme) {
		s = f.lift(s, at)
	}
	if s.overflow {
		return e
	}
	return s.expr()
}

// Same reports whether two int expressions have one value wherever neither faults, as collecting terms shows.
func Same(a, b *ir.Expr) bool {
	if !isSmall(a) || !isSmall(b) {
		return a.Equal(b)
	}
	gap := sumOf(a).minus(sumOf(b))
	return a.Equal(b) || gap.isNumber() && gap.constant == 0
}

// floored returns e with floordiv in place of each division by a positive constant whose dividend is not negative.
func (f Facts) floored(e *ir.Expr) *ir.Expr {
	if e.Type != ir.IntType {
		return e
	}
	e = e.MapArgs(f.floored)
	if e.Op == ir.OpDiv && e.Args[1].Op == ir.OpConst && e.Args[1].Int() > 0 && f.show(sumOf(e.Args[0])) {
		return ir.Binary(ir.OpFloorDiv, e.Args[0], e.Args[1])
	}
	return e
}

func isSmall(e *ir.Expr) bool {
	parts := 0
	return !e.Any(func(*ir.Expr) bool { parts++; return parts > maxParts })
}

// lift takes the rest of a sum inside its one min or max.
func (f Facts) lift(s sum, at int) sum {
	t := s.terms[at]
	op := t.atom.Op
	if t.times < 0 {
		op = ir.OpMin + ir.OpMax - op
	}
	var operands []sum
	for _, operand := range f.operands(nil, t.atom.Op, t.atom) {
		operands = append(operands, s.replace(at, operand))
	}
	return f.extreme(op, operands)
}

func sumOf(e *ir.Expr) sum { return Facts{}.sumOf(e) }

func (f Facts) sumOf(e *ir.Expr) sum {
	switch e.Op {
	case ir.OpConst:
		return number(e.Int())
	case ir.OpNeg:
		return f.sumOf(e.Args[0]).times(-1)
	case ir.OpMin, ir.OpMax:
		return f.extreme(e.Op, f.operands(nil, e.Op, e))
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpDiv, ir.OpFloorDiv:
		return binary(e, f.sumOf(e.Args[0]), f.sumOf(e.Args[1]))
	}
	return single(e)
}

func binary(e *ir.Expr, x, y sum) sum {
	switch {
	case e.Op == ir.OpAdd:
		return x.plus(1, y)
	case e.Op == ir.OpSub:
		return x.minus(y)
	case e.Op == ir.OpMul && x.isNumber():
		return y.times(x.constant)
	case e.Op == ir.OpMul && y.isNumber():
		return x.times(y.constant)
	case x.overflow || y.overflow:
		return single(e)
	case !y.isNumber() || y.constant == 0:
		return single(ir.Binary(e.Op, x.expr(), y.expr()))
	case e.Op == ir.OpDiv:
		return x.truncDiv(y.constant)
	}
	return x.floorDiv(y.constant)
}

// operands appends those of a nest of mins, or of maxes.
func (f Facts) operands(list []sum, op ir.Op, e *ir.Expr) []sum {
	if e.Op != op {
		return append(list, f.sumOf(e))
	}
	return f.operands(f.operands(list, op, e.Args[0]), op, e.Args[1])
}

// extreme returns the min or max of some sums, without those that another always beats.
func (f Facts) extreme(op ir.Op, operands []sum) sum {
	beats := func(a, b sum) bool {
		if op == ir.OpMin {
			a, b = b, a
		}
		return f.show(a.minus(b))
	}
	var kept []sum
	for _, s := range operands {
		if s.overflow {
			return s
		}
		if !slices.ContainsFunc(kept, func(k sum) bool { return beats(k, s) }) {
			kept = append(slices.DeleteFunc(kept, func(k sum) bool { return beats(s, k) }), s)
		}
	}
	made := kept[0]
	for _, s := range kept[1:] {
		made = single(ir.Binary(op, made.expr(), s.expr()))
	}
	return made
}

func (f Facts) comparison(e *ir.Expr) *ir.Expr {
	op, x, y := e.Op, f.sumOf(e.Args[0]), f.sumOf(e.Args[1])
	if gap := x.minus(y); gap.overflow {
		return e
	} else if gap.isNumber() {
		less, equal, greater := gap.constant < 0, gap.constant == 0, gap.constant > 0
		return ir.BoolConst([...]bool{equal, !equal, less, !greater, greater, !less}[op-ir.OpEq])
	}
	if both := slices.Concat(x.terms, y.terms); both[0].times < 0 {
		op, x, y = Mirror(op), x.times(-1), y.times(-1)
	}
	g := y.divisor(x.divisor(gcd(x.constant, y.constant)))
	return ir.Binary(op, x.divided(g).expr(), y.divided(g).expr())
}

// Mirror returns the comparison that holds with the operands swapped.
func Mirror(op ir.Op) ir.Op {
	return [...]ir.Op{ir.OpEq, ir.OpNe, ir.OpGt, ir.OpGe, ir.OpLt, ir.OpLe}[op-ir.OpEq]
}

// Substitute returns e with a value in place of each variable that has one. Each sum of which a replaced variable
// was a term is simplified, and the rest stays as it was written.
func Substitute(e *ir.Expr, values map[*ir.Var]*ir.Expr) *ir.Expr {
	if e == nil {
		return nil
	}
	made, isTerm := substitute(e, values)
	if isTerm && isSum(e) {
		return Facts{}.Simplify(made)
	}
	return made
}

func isSum(e *ir.Expr) bool {
	return e.Type == ir.IntType && (e.Op == ir.OpAdd || e.Op == ir.OpSub || e.Op == ir.OpMul || e.Op == ir.OpNeg)
}

func substitute(e *ir.Expr, values map[*ir.Var]*ir.Expr) (made *ir.Expr, isTerm bool) {
	if value := values[e.Var]; value != nil {
		return value, value.Op != ir.OpVar && value.Type == ir.IntType
	}
	made = e.MapArgs(func(arg *ir.Expr) *ir.Expr {
		if !isSum(e) {
			return Substitute(arg, values)
		}
		arg, argIsTerm := substitute(arg, values)
		isTerm = isTerm || argIsTerm
		return arg
	})
	return made, isTerm
}
