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
	trips   *smt.Term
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
	checks     []*check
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
	for _, c := range n.checks {
		if err := p.known(c.domain, c.ok); err != nil && side == newer {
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

func (p *proof) isControl(v *ir.Var) bool { return p.changes[p.ID(v)] && !p.data[p.ID(v)] }

// walk changes state, which holds the control variables, as the items do where guard holds.
func (n *nest) walk(items []*item, state *smt.State, guard *smt.Term, loops []*loop) error {
	for _, it := range items {
		var err error
		switch node := it.node; {
		case it.isLoop:
			err = n.loop(it, state, guard, loops)
		case node.Kind == ir.Cond && n.controls(node.Src):
			taken, other := n.control(node, state, guard, loops), state.Clone()
			err = n.walk(it.arms[0], state, n.And(guard, taken), loops)
			if err == nil {
				err = n.walk(it.arms[1], other, n.And(guard, n.Not(taken)), loops)
			}
			state.Merge(n.Not(taken), other)
		case node.Kind == ir.Assign && node.Dst.Op == ir.OpVar && n.isControl(node.Dst.Var) && n.controls(node.Src),
			node.Kind == ir.Declare && n.isControl(node.Dst.Var):
			n.control(node, state, guard, loops)
		case node.Kind != ir.Skip:
			err = n.statement(it, state, guard, loops)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// control executes a node that reads no data, and returns the value of a condition.
func (n *nest) control(node *ir.Node, state *smt.State, guard *smt.Term, loops []*loop) *smt.Term {
	step := state.Exec(node.Stmt)
	if step.OK != n.True {
		n.checks = append(n.checks, &check{node, loops, guard, step.OK})
	}
	return step.Value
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
		smt.EachVar(part.node.Stmt, func(v *ir.Var) {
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

// numbers returns the parts of a control variable that may each move in steps: a pointer has a block and an offset.
func numbers(state *smt.State, v *ir.Var) []*smt.Term {
	if v.Type.Kind != ir.Pointer {
		return []*smt.Term{state.Get(v)}
	}
	block, offset := state.Split(state.Get(v))
	return []*smt.Term{block, offset}
}

func setNumbers(state *smt.State, v *ir.Var, values []*smt.Term) {
	if v.Type.Kind == ir.Pointer {
		state.Set(v, state.Pointer(values[0], values[1]))
	} else {
		state.Set(v, values[0])
	}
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
	before := *n // what comes after these statements, loops and checks is inside the loop
	for _, v := range vars {
		unknowns := numbers(state, v)
		for k, x := range unknowns {
			unknowns[k] = n.Fun(fmt.Sprint("carried ", name, " ", k, " ", v.Name), x.Sort)
		}
		setNumbers(body, v, unknowns)
	}
	top, loops := body.Clone(), append(slices.Clip(outer), l)
	test := body.Exec(it.node.Stmt)
	stays := test.Value
	if it.bodySlot == 1 {
		stays = n.Not(stays)
	}
	reached := n.And(guard, n.Le(n.Int(0), l.counter))
	if err := n.walk(it.arms[it.bodySlot], body, n.And(reached, stays), loops); err != nil {
		return err
	}
	closed, steps := n.closedForms(l, vars, state, top, body)
	n.close(closed, &before)
	stays = n.Substitute(stays, closed)
	l.trips = n.trips(stays, l.counter)
	if l.trips == nil || l.index == nil || n.known(stays) != nil {
		return notCounted
	}
	n.loops = append(n.loops, l)
	if test.OK != n.True {
		n.checks = append(n.checks, &check{it.node, loops, n.And(reached, n.Le(l.counter, l.trips)), n.Substitute(test.OK, closed)})
	}
	last := map[*smt.Term]*smt.Term{l.counter: n.Sub(l.trips, n.Int(1))}
	for _, v := range vars {
		values, unknowns, after := numbers(state, v), numbers(top, v), numbers(body, v)
		for k, first := range values {
			if step, constant := steps[unknowns[k]]; constant {
				values[k] = n.Add(first, n.Mul(n.Int(step), l.trips))
			} else {
				values[k] = n.Ite(n.Lt(n.Int(0), l.trips), n.Substitute(n.Substitute(after[k], closed), last), first)
			}
		}
		setNumbers(state, v, values)
	}
	return nil
}

// closedForms returns the terms over the counter, and the steps, of the unknowns that an iteration moves by a constant.
// It takes the states before the loop, before an iteration and after it, and also chooses the loop's index.
func (n *nest) closedForms(l *loop, vars []*ir.Var, start, top, end *smt.State) (
	closed map[*smt.Term]*smt.Term, steps map[*smt.Term]int64,
) {
	closed, steps = map[*smt.Term]*smt.Term{}, map[*smt.Term]int64{}
	for _, v := range vars {
		first, after := numbers(start, v), numbers(end, v)
		for k, unknown := range numbers(top, v) {
			step, constant := n.constantStep(unknown, after[k])
			if !constant {
				n.carried[unknown] = v
				continue
			}
			steps[unknown] = step
			closed[unknown] = n.Add(first[k], n.Mul(n.Int(step), l.counter))
			if l.index == nil && step != 0 && l.head.Src.Mentions(v) {
				l.index, l.step = v, step
				l.value = closed[unknown]
			}
		}
	}
	return closed, steps
}

func (n *nest) constantStep(before, after *smt.Term) (step int64, constant bool) {
	if before.Sort != smt.Int {
		return 0, false
	}
	difference := n.Sub(after, before).Sum()
	return difference.Const, difference.IsConst()
}

// close puts the closed forms of a loop's variables into the statements, loops and checks that n has gained since it
// was before.
func (n *nest) close(closed map[*smt.Term]*smt.Term, before *nest) {
	for _, s := range n.statements[len(before.statements):] {
		s.domain = n.Substitute(s.domain, closed)
		for i, b := range s.reads {
			s.reads[i].value = n.Substitute(b.value, closed)
		}
	}
	for _, l := range n.loops[len(before.loops):] {
		l.value = n.Substitute(l.value, closed)
		l.trips = n.Substitute(l.trips, closed)
	}
	for _, c := range n.checks[len(before.checks):] {
		c.domain = n.Substitute(c.domain, closed)
		c.ok = n.Substitute(c.ok, closed)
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
