package reorder

import (
	"fmt"
	"slices"

	"transcheck/internal/smt"
	"transcheck/ir"
	"transcheck/ir/effects"
)

// The variables that a region changes are of two kinds. A control variable, such as an index or a bound, has at each
// point a value that is a known term over the loops' counters and the state at the start, so its assignments vanish.
// All else is data, which statements change.

// A loop numbers its iterations from zero.
type loop struct {
	head    *ir.Node
	counter *smt.Term
	index   *ir.Var   // a variable of its test that moves in constant steps
	step    int64     // of the index
	value   *smt.Term // of the index
}

// A statement is an item without a loop that acts on data. It has an instance for each value of the counters of
// its loops that lies in its domain.
type statement struct {
	*item
	side   int
	place  int // in the text
	loops  []*loop
	domain *smt.Term
	reads  []binding // the control variables that it reads
}

type binding struct {
	v     *ir.Var
	value *smt.Term
}

// A nest is one side of a region, as statements.
type nest struct {
	*proof
	side       int
	statements []*statement
	loops      []*loop
	final      *smt.State // of the control variables
}

// A demotion says that a variable that was taken for a control variable is data.
type demotion struct{ v *ir.Var }

func (d demotion) Error() string { return d.v.Name + " is data" }

func (p *proof) newNest(side int) (*nest, error) {
	n := &nest{proof: p, side: side, final: p.base.Clone()}
	if err := n.walk(p.items[side], n.final, p.True, nil); err != nil {
		return nil, err
	}
	for _, s := range n.statements {
		used := []*smt.Term{s.domain}
		for _, b := range s.reads {
			used = append(used, b.value)
		}
		if err := p.known(used...); err != nil {
			return nil, err
		}
	}
	return n, nil
}

// known returns a demotion if the terms need a variable that is carried from earlier iterations, and has no closed
// form.
func (p *proof) known(terms ...*smt.Term) (err error) {
	for _, x := range terms {
		x.Any(func(part *smt.Term) bool {
			if v := p.carried[part]; v != nil {
				err = demotion{v}
			}
			return err != nil
		})
	}
	return err
}

// controls reports whether e cannot fault and reads no data.
func (p *proof) controls(e *ir.Expr) bool {
	return effects.Safe(e) && !e.Any(func(part *ir.Expr) bool {
		return part.Op == ir.OpAddr || part.Op == ir.OpVar && (p.InMemory(part.Var) || p.data[p.ID(part.Var)])
	})
}

func (p *proof) isControl(v *ir.Var) bool { return p.changes[p.ID(v)] && !p.data[p.ID(v)] }

// walk changes state, which holds the control variables, as the items do where guard holds.
func (n *nest) walk(items []*item, state *smt.State, guard *smt.Term, loops []*loop) error {
	for _, it := range items {
		var err error
		switch node := it.node; {
		case it.isLoop:
			err = n.loop(it, state, guard, loops)
		case node.Kind == ir.Cond && n.controls(node.Src):
			taken, other := state.Exec(node.Stmt).Value, state.Clone()
			err = n.walk(it.arms[0], state, n.And(guard, taken), loops)
			if err == nil {
				err = n.walk(it.arms[1], other, n.And(guard, n.Not(taken)), loops)
			}
			state.Merge(n.Not(taken), other)
		case node.Kind == ir.Assign && node.Dst.Op == ir.OpVar && n.isControl(node.Dst.Var) && n.controls(node.Src),
			node.Kind == ir.Declare && n.isControl(node.Dst.Var):
			state.Exec(node.Stmt)
		case node.Kind != ir.Skip:
			err = n.statement(it, state, guard, loops)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (n *nest) statement(it *item, state *smt.State, guard *smt.Term, loops []*loop) error {
	if vars := n.controlChanged([]*item{it}); len(vars) > 0 {
		return demotion{vars[0]}
	}
	if it.hasLoop {
		return fmt.Errorf("the loop under line %d runs whatever the data", it.node.Line)
	}
	s := &statement{item: it, side: n.side, place: len(n.statements), loops: loops, domain: guard}
	each([]*item{it}, func(part *item) {
		effects.EachUsed(part.node.Stmt, func(v *ir.Var) {
			if n.isControl(v) && !slices.ContainsFunc(s.reads, func(b binding) bool { return b.v == v }) {
				s.reads = append(s.reads, binding{v, state.Get(v)})
			}
		})
	})
	n.statements = append(n.statements, s)
	return nil
}

func (n *nest) controlChanged(items []*item) (vars []*ir.Var) {
	each(items, func(it *item) {
		if v := effects.Def(it.node.Stmt); v != nil && n.isControl(v) && !slices.Contains(vars, v) {
			vars = append(vars, v)
		}
	})
	return vars
}

// loop walks the body once, with an unknown for each control variable that it changes. One that has then moved by
// a constant is a term over the counter; any other stays carried.
func (n *nest) loop(it *item, state *smt.State, guard *smt.Term, outer []*loop) error {
	notCounted := fmt.Errorf("the loop at line %d counts to a fixed bound", it.node.Line)
	if !n.controls(it.node.Src) {
		return notCounted
	}
	name := fmt.Sprint(n.side, ".", it.node.ID)
	l, body := &loop{head: it.node, counter: n.Fun("counter "+name, smt.Int)}, state.Clone()
	vars := n.controlChanged(it.arms[it.bodySlot])
	firstStatement := len(n.statements)
	firstLoop := len(n.loops)
	for _, v := range vars {
		body.Set(v, n.Fun("carried "+name+" "+v.Name, smt.SortOf(v.Type)))
	}
	top := body.Clone()
	stays := body.Exec(it.node.Stmt).Value
	if it.bodySlot == 1 {
		stays = n.Not(stays)
	}
	n.loops = append(n.loops, l)
	inside := n.And(guard, n.Le(n.Int(0), l.counter), stays)
	if err := n.walk(it.arms[it.bodySlot], body, inside, append(slices.Clip(outer), l)); err != nil {
		return err
	}
	closed, steps := map[*smt.Term]*smt.Term{}, map[*ir.Var]int64{}
	for _, v := range vars {
		step, constant := n.constantStep(top.Get(v), body.Get(v))
		if !constant {
			n.carried[top.Get(v)] = v
			continue
		}
		steps[v], closed[top.Get(v)] = step, n.Add(state.Get(v), n.Mul(n.Int(step), l.counter))
		if l.index == nil && step != 0 && it.node.Src.Mentions(v) {
			l.index, l.step = v, step
			l.value = closed[top.Get(v)]
		}
	}
	n.close(closed, firstStatement, firstLoop+1)
	stays = n.Substitute(stays, closed)
	trips := n.trips(stays, l.counter)
	if trips == nil || l.index == nil || n.known(stays) != nil {
		return notCounted
	}
	last := map[*smt.Term]*smt.Term{l.counter: n.Sub(trips, n.Int(1))}
	for _, v := range vars {
		if step, constant := steps[v]; constant {
			state.Set(v, n.Add(state.Get(v), n.Mul(n.Int(step), trips)))
		} else {
			state.Set(v, n.Ite(n.Lt(n.Int(0), trips), n.Substitute(n.Substitute(body.Get(v), closed), last), state.Get(v)))
		}
	}
	return nil
}

func (n *nest) constantStep(before, after *smt.Term) (step int64, constant bool) {
	if before.Sort != smt.Int {
		return 0, false
	}
	difference := n.Sub(after, before).Sum()
	return difference.Const, difference.IsConst()
}

// close puts the closed forms of a loop's variables into the statements and loops inside it.
func (n *nest) close(closed map[*smt.Term]*smt.Term, firstStatement, firstLoop int) {
	for _, s := range n.statements[firstStatement:] {
		s.domain = n.Substitute(s.domain, closed)
		for i, b := range s.reads {
			s.reads[i].value = n.Substitute(b.value, closed)
		}
	}
	for _, l := range n.loops[firstLoop:] {
		l.value = n.Substitute(l.value, closed)
	}
}

// trips returns how often a loop runs, or nil unless its test is a conjunction of inequalities that its counter can
// only make false and in the end does. Then the test holds of an iteration just when it held of all before.
func (n *nest) trips(stays, counter *smt.Term) (trips *smt.Term) {
	zero, runs := n.Int(0), n.True
	for _, slack := range n.Slacks(stays) {
		sum := slack.Sum()
		rate := -sum.Coef(counter)
		first := n.Total(without(sum, counter))
		if rate < 0 || mentions(first, counter) {
			return nil
		}
		runs = n.And(runs, n.Le(zero, first))
		if rate > 0 {
			count := n.Add(n.FloorDiv(first, rate), n.Int(1))
			if trips != nil {
				count = n.Ite(n.Le(count, trips), count, trips)
			}
			trips = count
		}
	}
	if trips == nil {
		return nil
	}
	return n.Ite(runs, trips, zero)
}

// without returns a sum less its multiple of x.
func without(sum smt.Sum, x *smt.Term) smt.Sum {
	if at := sum.Index(x); at >= 0 {
		return sum.Without(at)
	}
	return sum
}

func mentions(x *smt.Term, symbols ...*smt.Term) bool {
	return x.Any(func(part *smt.Term) bool { return slices.Contains(symbols, part) })
}

func (s *statement) counters() (counters []*smt.Term) {
	for _, l := range s.loops {
		counters = append(counters, l.counter)
	}
	return counters
}
