package reorder

import (
	"errors"
	"fmt"
	"slices"

	"transcheck/equiv/internal/symbolic"
	"transcheck/internal/smt"
	"transcheck/ir"
	"transcheck/ir/effects"
)

// With nest.go, this file is the proof. Each side runs finitely many instances of its statements, in an order that
// their counters give. The links are a bijection between the two sets, and a new instance does what its old one
// does, so the new run is a permutation of the old. Sorting one order into the other by swapping neighbours swaps
// only pairs that the permutation inverts, and each of those commutes without adding a fault.
//
// A scalar that the original never carries from one iteration of a loop to the next counts, for commuting, as one
// copy for each such iteration, its scope. That is the same as one variable so long as no two scopes interleave.

// A proof is of one region.
type proof struct {
	*symbolic.Setting
	items     [2][]*item
	executors [2]*symbolic.Executor
	base      *smt.State // at the start; and as the data is unknown in it, at any later point too

	vars    []*ir.Var          // all that either side changes
	changes map[*smt.Term]bool // the same, by ID
	data    map[*smt.Term]bool
	carried map[*smt.Term]*ir.Var
	nests   [2]*nest
	private []*ir.Var

	ghosts  []*ir.Var  // of the variables that either side names; they are data
	bounds  []*ir.Expr // the places in memory that count as constants
	resizes bool       // some statement may make or end an object
	states  int        // how many someState has made
}

// prove returns the region, or else the obligation that the first guess at it left.
func prove(setting *symbolic.Setting, items [2][]*item) (*Region, string) {
	p := &proof{Setting: setting, items: items, base: setting.State("region")}
	for i, v := range p.Funcs[old].Params {
		w := p.Funcs[newer].Params[i]
		if p.HasObjects() && v.Type.Kind == ir.Pointer && p.Fixed[old][v] && p.Fixed[newer][w] && p.ID(v) == p.ID(w) {
			p.base.Set(v, p.Argument(i, v.Type))
		}
	}
	if err := p.extract(); err != nil {
		return nil, err.Error()
	}
	var first error
	for _, how := range strategies {
		if how.noKeys && !p.HasObjects() {
			continue
		}
		links := p.links(how)
		if links == nil && len(p.nests[old].statements)+len(p.nests[newer].statements) > 0 {
			continue
		}
		err := p.check(links)
		if err == nil {
			region := &Region{Summary: p.summary(), Permutes: p.permutes(links)}
			for _, l := range links {
				region.Pairings = append(region.Pairings, l.pairing())
			}
			return region, ""
		}
		if first == nil {
			first = err
		}
	}
	if first == nil {
		return nil, ""
	}
	return nil, first.Error()
}

// extract takes every integer and bool, and each pointer of C, for a control variable, until that is shown wrong.
func (p *proof) extract() error {
	p.changes, p.data = map[*smt.Term]bool{}, map[*smt.Term]bool{}
	for side, items := range p.items {
		p.executors[side] = p.Executor(side, nil)
		for _, it := range flatten(items) {
			n := it.node
			endless := n.Kind == ir.Call && p.Callees.Treatment(n.Src.Callee) == symbolic.Endless
			if endless || n.Kind == ir.Declare && n.Dst.Type.Kind == ir.Array {
				return fmt.Errorf("line %d may be moved", n.Line)
			}
			effects.EachChanged(n.Stmt, p.noteChange)
			smt.EachVar(n.Stmt, p.noteGhosts)
			p.resizes = p.resizes || n.Kind == ir.Call && p.Callees.MayResize(n.Src.Callee) ||
				n.Kind == ir.New || n.Kind == ir.Free || n.Kind == ir.Declare && p.InMemory(n.Dst.Var)
		}
	}
	if p.HasObjects() {
		p.findBounds()
	}
	for {
		err := p.extractOnce()
		d, demoted := errors.AsType[demotion](err)
		if !demoted {
			p.findPrivate()
			return err
		}
		p.data[p.ID(d.v)] = true
	}
}

func (p *proof) noteChange(v *ir.Var) {
	if p.HasObjects() && p.InMemory(v) { // it is part of the heap, or a ghost holds it
		return
	}
	id := p.ID(v)
	if !p.changes[id] {
		p.changes[id] = true
		p.vars = append(p.vars, v)
	}
	mayControl := v.Type.Kind == ir.Int || v.Type.Kind == ir.Bool || v.Type.Kind == ir.Pointer && p.HasObjects()
	p.data[id] = p.data[id] || !mayControl || p.InMemory(v) || p.SetFlag(v) != nil
}

func (p *proof) noteGhosts(v *ir.Var) {
	for _, ghost := range p.Ghosts(v) {
		if !slices.Contains(p.ghosts, ghost) {
			p.ghosts = append(p.ghosts, ghost)
		}
	}
}

// dataVars returns the variables that statements may change.
func (p *proof) dataVars() []*ir.Var {
	return append(slices.DeleteFunc(slices.Clone(p.vars), p.isControl), p.ghosts...)
}

func (p *proof) next(side int) *ir.Node { return p.items[side][len(p.items[side])-1].next }

func (p *proof) liveAfter(v *ir.Var) bool {
	return p.Live(old, v, p.next(old)) && p.Live(newer, v, p.next(newer))
}

func (p *proof) extractOnce() (err error) {
	p.carried, p.nests = map[*smt.Term]*ir.Var{}, [2]*nest{}
	for side := range p.nests {
		if p.nests[side], err = p.newNest(side); err != nil {
			return err
		}
		for _, v := range p.vars {
			if p.isControl(v) && p.liveAfter(v) && p.known(p.nests[side].final.Get(v)) != nil {
				return demotion{v}
			}
		}
	}
	return nil
}

func (s *statement) mentions(v *ir.Var) bool {
	return slices.ContainsFunc(flatten([]*item{s.item}), func(it *item) bool {
		names := func(e *ir.Expr) bool { return e.Var == v }
		return it.node.Any(names) || effects.AnyExtent(it.node.Stmt, names)
	})
}

// scope returns the loops around an old statement, down to the innermost at whose head v is dead; nil if none is.
func (p *proof) scope(s *statement, v *ir.Var) []*loop {
	for k, l := range slices.Backward(s.loops) {
		if !p.Live(old, v, l.head) {
			return s.loops[:k+1]
		}
	}
	return nil
}

func (p *proof) findPrivate() {
	for _, v := range p.vars {
		v = p.Version(old, v)
		if p.nests[old] == nil || v == nil || !p.data[p.ID(v)] || v.Type.Kind == ir.Array || p.InMemory(v) || p.SetFlag(v) != nil {
			continue
		}
		unscoped := func(s *statement) bool { return s.mentions(v) && p.scope(s, v) == nil }
		if !p.Live(old, v, p.next(old)) && !slices.ContainsFunc(p.nests[old].statements, unscoped) {
			p.private = append(p.private, v)
		}
	}
}

// An instance is an arbitrary pair of statement instances that a link relates.
type instance struct {
	*link
	counters [2][]*smt.Term
	with     map[*smt.Term]*smt.Term // the substitution of those for the counters of both statements
	exists   *smt.Term
}

// instance starts from unknown counters of one side, which name sets apart from other instances'.
func (p *proof) instance(l *link, side int, name string) *instance {
	in := &instance{link: l, with: map[*smt.Term]*smt.Term{}}
	other, there := 1-side, map[*smt.Term]*smt.Term{}
	for k, counter := range l.statements[side].counters() {
		value := p.Fun(fmt.Sprint(name, k), smt.Int)
		in.counters[side] = append(in.counters[side], value)
		in.with[counter] = value
		there[counter] = value
	}
	for k, counter := range l.statements[other].counters() {
		value := p.Substitute(l.maps[other][k], there)
		in.counters[other], in.with[counter] = append(in.counters[other], value), value
	}
	in.exists = p.Substitute(p.And(l.statements[old].domain, l.statements[newer].domain, l.only), in.with)
	for k, value := range in.counters[side] {
		in.exists = p.And(in.exists, p.Eq(value, p.Substitute(l.maps[side][k], in.with)))
	}
	return in
}

// before says that a runs before b on one side.
func (p *proof) before(side int, a, b *instance) *smt.Term {
	s, t := a.statements[side], b.statements[side]
	earlier := p.Bool(s.place < t.place)
	for k := min(len(s.loops), len(t.loops)) - 1; k >= 0; k-- {
		if x, y := a.counters[side][k], b.counters[side][k]; s.loops[k] == t.loops[k] {
			earlier = p.Or(p.Lt(x, y), p.And(p.Eq(x, y), earlier))
		}
	}
	return earlier
}

func (p *proof) sameScope(v *ir.Var, a, b *instance) *smt.Term {
	s, t := a.statements[old], b.statements[old]
	scope := p.scope(s, v)
	same := p.Bool(slices.Equal(scope, p.scope(t, v)))
	for k := 0; k < len(scope) && same != p.False; k++ {
		same = p.And(same, p.Eq(a.counters[old][k], b.counters[old][k]))
	}
	return same
}

func (p *proof) withBindings(state *smt.State, s *statement, with map[*smt.Term]*smt.Term) *smt.State {
	state = state.Clone()
	for _, b := range s.reads {
		if with != nil {
			b.value = p.Substitute(b.value, with)
		}
		state.Set(b.v, b.value)
	}
	return state
}

func (p *proof) run(side int, in *instance, state *smt.State) (after *smt.State, ok *smt.Term) {
	return p.runAt(in.statements[side], in.with, state)
}

// runAt runs the instance of a statement that a substitution for its counters picks.
func (p *proof) runAt(s *statement, with map[*smt.Term]*smt.Term, state *smt.State) (after *smt.State, ok *smt.Term) {
	paths := p.executors[s.side].Run(s.node, p.withBindings(state, s, with), func(n *ir.Node) bool { return n == s.next })
	return paths.Ends[0].State, paths.OK
}

func (p *proof) sameData(a, b *smt.State) *smt.Term {
	same := symbolic.SameParts(a, b)
	for _, v := range p.dataVars() {
		same = p.And(same, p.Eq(a.Get(v), b.Get(v)))
	}
	return same
}

func (p *proof) holds(given, claim *smt.Term) bool {
	return p.Impossible(p.And(given, p.Not(claim)), smt.Integers)
}

func (p *proof) check(links []*link) error {
	for side, n := range p.nests {
		for _, s := range n.statements {
			if !p.pairedOnce(s, links) {
				return fmt.Errorf("each time that line %d of %s runs has one counterpart", s.node.Line, symbolic.SideNames[side])
			}
		}
	}
	for _, l := range links {
		if err := p.checkLink(l); err != nil {
			return err
		}
	}
	for _, first := range links {
		for _, second := range links {
			if !p.commute(p.instance(first, old, "x"), p.instance(second, old, "y")) {
				return fmt.Errorf("line %d of the original may run after line %d where it ran before",
					first.statements[old].node.Line, second.statements[old].node.Line)
			}
		}
	}
	for _, v := range p.private {
		if !p.scopesStayApart(v, links) {
			return fmt.Errorf("no iteration disturbs the value of %s in another", v.Name)
		}
	}
	return p.checkControl(links)
}

// checkLink shows that paired instances do the same, and that they leave the bounds of the loops alone.
func (p *proof) checkLink(l *link) error {
	in, line := p.instance(l, old, "x"), l.statements[old].node.Line
	was, fine := p.run(old, in, p.base)
	is, ok := p.run(newer, in, p.base)
	given, same := p.And(in.exists, fine), p.And(ok, p.sameData(was, is))
	if !p.holds(given, p.keepsBounds(was)) {
		return fmt.Errorf("line %d of the original leaves the bounds of its loops alone", line)
	}
	if p.holds(given, same) {
		return nil
	}
	chosen := map[*smt.Term]*smt.Term{}
	for k, counter := range l.statements[old].counters() {
		chosen[counter] = in.counters[old][k]
	}
	if p.holds(p.And(given, p.originalIsFine(chosen, false)), same) {
		return nil
	}
	return fmt.Errorf("line %d of the original does what line %d of the new version does", line, l.statements[newer].node.Line)
}

// pairedOnce shows that each instance of a statement belongs to exactly one link. An instance of a link is fixed by
// the counters of either side, since its maps undo each other.
func (p *proof) pairedOnce(s *statement, links []*link) bool {
	domain := p.True
	some := p.False
	twice := p.False
	for _, l := range links {
		if l.statements[s.side] == s {
			in := p.instance(l, s.side, "x")
			domain = p.Substitute(s.domain, in.with)
			some, twice = p.Or(some, in.exists), p.Or(twice, p.And(some, in.exists))
		}
	}
	return p.holds(domain, p.And(some, p.Not(twice)))
}

// inverted says that the original runs x before y, and the new version y before x.
func (p *proof) inverted(x, y *instance) *smt.Term {
	return p.And(x.exists, y.exists, p.before(old, x, y), p.before(newer, y, x))
}

func (p *proof) permutes(links []*link) bool {
	some := p.False
	for _, first := range links {
		for _, second := range links {
			some = p.Or(some, p.inverted(p.instance(first, old, "x"), p.instance(second, old, "y")))
		}
	}
	return !p.Impossible(some, smt.Abstract)
}

// commute shows that the order of two instances does not matter, if it is inverted.
func (p *proof) commute(x, y *instance) bool {
	inverted := p.inverted(x, y)
	if inverted == p.False {
		return true
	}
	shared := map[*ir.Var]*smt.Term{} // the private variables that both touch: when they have the same copy
	for _, v := range p.private {
		if x.statements[old].mentions(v) && y.statements[old].mentions(v) {
			shared[v] = p.sameScope(v, x, y)
		}
	}
	copies := func(v *ir.Var) [2]*smt.Term {
		return [2]*smt.Term{p.base.Get(v), p.Ite(shared[v], p.base.Get(v), p.Free("copy of "+v.Name, v.Type))}
	}
	var ends [2]*smt.State
	var fine [2]*smt.Term
	var held [2][][2]*smt.Term // by order and variable: x's copy and y's
	for order := range ends {
		ends[order], fine[order], held[order] = p.runBoth([2]*instance{x, y}, order, shared, copies)
	}
	same := p.And(fine[1], p.sameData(ends[0], ends[1]))
	for i, copies := range held[0] {
		same = p.And(same, p.Eq(copies[0], held[1][i][0]), p.Eq(copies[1], held[1][i][1]))
	}
	return p.holds(p.And(inverted, fine[0]), same)
}

// runBoth runs two instances, the one at first before the other, each with its own copy of the shared variables.
func (p *proof) runBoth(both [2]*instance, first int, shared map[*ir.Var]*smt.Term, initial func(*ir.Var) [2]*smt.Term) (
	state *smt.State, ok *smt.Term, held [][2]*smt.Term,
) {
	vars := slices.DeleteFunc(slices.Clone(p.private), func(v *ir.Var) bool { return shared[v] == nil })
	for _, v := range vars {
		held = append(held, initial(v))
	}
	state, ok = p.base.Clone(), p.True
	for _, k := range [...]int{first, 1 - first} {
		for i, v := range vars {
			state.Set(v, held[i][k])
		}
		var fine *smt.Term
		state, fine = p.run(old, both[k], state)
		ok = p.And(ok, fine)
		for i, v := range vars {
			held[i][k], held[i][1-k] = state.Get(v), p.Ite(shared[v], state.Get(v), held[i][1-k])
			state.Set(v, p.base.Get(v))
		}
	}
	return state, ok, held
}

// scopesStayApart shows that in the new order, nothing touches v between two instances of one scope but that scope.
func (p *proof) scopesStayApart(v *ir.Var, links []*link) bool {
	var instances [3][]*instance
	for _, l := range links {
		if l.statements[old].mentions(v) {
			for k, name := range [...]string{"x", "y", "z"} {
				instances[k] = append(instances[k], p.instance(l, old, name))
			}
		}
	}
	for _, x := range instances[0] {
		between := p.False
		for _, z := range instances[2] {
			around := p.And(x.exists, z.exists, p.sameScope(v, x, z))
			for i := 0; i < len(instances[1]) && around != p.False && !p.Spent(); i++ {
				y := instances[1][i]
				foreign := p.And(y.exists, p.Not(p.sameScope(v, x, y)))
				between = p.Or(between, p.And(around, foreign, p.before(newer, x, y), p.before(newer, y, z)))
			}
		}
		if p.Spent() || !p.Impossible(between, smt.Integers) {
			return false
		}
	}
	return true
}
