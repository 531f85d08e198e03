package bisim

import (
	"slices"

	"transcheck/ir"
)

// This file chooses the moves of the product from sample runs. A position is a place in the two runs on one input.
// Positions advance along the moves that exist, and wait where there is none. The largest group that waits gets the
// move after which most values of the two sides agree, and so on until every run has ended.

// A group is the positions that wait at one pair, and whose next segments end at the same nodes.
type group struct {
	from      *pair
	first     [2]*ir.Node
	positions []position
}

// align builds the product anew from the traces. A move that suits the positions it was chosen for and fails a
// later one is banned, and the work starts again.
func (g *product) align(traces []trace) {
	const restarts = 16
	for range restarts {
		if g.follow(traces) {
			return
		}
	}
	g.follow(nil)
}

// follow takes each trace as far as the moves so far lead, and then chooses one for the group with the most positions.
func (g *product) follow(traces []trace) bool {
	g.pairs, g.list = map[[2]*ir.Node]*pair{}, nil
	start := g.pairAt(g.entries())
	start.join(point{}, nil)
	var groups []*group
	ready := &group{from: start}
	for _, t := range traces {
		ready.positions = append(ready.positions, position{trace: t})
	}
	for {
		for _, p := range ready.positions {
			at, p, ok := g.advance(ready.from, p)
			if !ok {
				return false
			}
			if at.nodes != g.exits() {
				groups = wait(groups, at, p)
			}
		}
		if len(groups) == 0 {
			g.pairAt(g.exits()).join(point{}, nil)
			return true
		}
		ready = slices.MaxFunc(groups, func(a, b *group) int { return len(a.positions) - len(b.positions) })
		groups = slices.DeleteFunc(groups, func(f *group) bool { return f == ready })
		if !g.choose(ready) {
			ready.positions = nil
		}
	}
}

func wait(groups []*group, at *pair, p position) []*group {
	for _, f := range groups {
		if f.from == at && f.first == p.first() {
			f.positions = append(f.positions, p)
			return groups
		}
	}
	return append(groups, &group{at, p.first(), []position{p}})
}

// advance takes a position along the moves that there are, and joins it into the relation of each pair on the way.
func (g *product) advance(at *pair, p position) (*pair, position, bool) {
	for m := at.moves[p.first()]; m != nil; m = at.moves[p.first()] {
		for side, w := range m.walks {
			length := g.graphs[side].length(p, w)
			if length < 0 {
				g.rejected[m.choice] = banned
				return nil, p, false
			}
			p.at[side] += length
			if length > m.most[side] {
				m.most[side] = withSlack(length)
			}
		}
		if p.visit(old).events != p.visit(newer).events {
			g.rejected[m.choice] = banned
			return nil, p, false
		}
		at = m.to
		if point, ok := p.point(at.atoms); ok {
			at.join(point, nil)
		}
	}
	return at, p, true
}

// withSlack allows for a walk whose length varies, as a remainder loop's does, to be longer than any sample's.
func withSlack(length int) int { return min(2*length, longestWalk) }

// length returns how many segments a walk takes from a position, or -1 if it does not arrive.
func (g *graph) length(p position, w walk) int {
	visits, left := p.trace[g.side][p.at[g.side]:], w.arrivals
	for length := 0; length < len(visits) && length <= longestWalk; length++ {
		if length > 0 && visits[length].node == w.to {
			left--
		}
		if left == 0 {
			return length
		}
		if length > 0 && g.side == old && g.cuts[visits[length].node].barrier {
			break
		}
	}
	return -1
}

// An option is a walk that all the positions of a group can take, with what they then hold.
type option struct {
	walk
	shortest, longest int
	events            uint64
	atoms             []*atom
	histories         []history // by atom
	has               map[history]bool
}

// A history is a hash of the values of an atom at all the positions.
type history struct {
	class string
	hash  uint64
}

func (g *product) options(side int, positions []position) (options []*option) {
	visits := positions[0].trace[side][positions[0].at[side]:]
	arrivals := map[*ir.Node]int{}
	for length, v := range visits[:min(len(visits), longestWalk+1)] {
		if length > 0 {
			arrivals[v.node]++
		}
		if o := g.option(side, positions, walk{v.node, arrivals[v.node]}); o != nil {
			options = append(options, o)
		}
	}
	return options
}

func (g *product) option(side int, positions []position, w walk) *option {
	o := &option{walk: w, shortest: longestWalk, atoms: g.candidatesAt(side, w.to).atoms, has: map[history]bool{}}
	o.histories = make([]history, len(o.atoms))
	for _, p := range positions {
		length := g.graphs[side].length(p, w)
		if length < 0 {
			return nil
		}
		p.at[side] += length
		o.shortest, o.longest = min(o.shortest, length), max(o.longest, length)
		o.events = hash(o.events, ir.IntType, uint64(p.visit(side).events))
		for i, value := range p.visit(side).values {
			o.histories[i] = history{o.atoms[i].class, hash(o.histories[i].hash, ir.IntType, value)}
		}
	}
	for i, h := range o.histories {
		o.has[h] = o.has[h] || o.atoms[i].simple || o.atoms[i].weight > 0
	}
	return o
}

// matched returns the weight of the atoms whose values the other side has too, and whether those are all.
func (o *option) matched(other *option) (weight int, all bool) {
	all = true
	for i, a := range o.atoms {
		if other.has[o.histories[i]] {
			weight += a.weight
		} else if a.weight > 0 {
			all = false
		}
	}
	return weight, all
}

// choose gives a group the move after which the two sides have the most in common, among those that give them
// equally many events.
func (g *product) choose(f *group) bool {
	const enough = 48
	positions := f.positions[:min(len(f.positions), enough)]
	var best [2]*option
	var bestScore []int
	others := g.options(newer, positions)
	for _, a := range g.options(old, positions) {
		for _, b := range others {
			score := g.score(choice{f.from.nodes, f.first, [2]walk{a.walk, b.walk}}, a, b)
			if slices.Compare(score, bestScore) > 0 {
				best, bestScore = [2]*option{a, b}, score
			}
		}
	}
	if bestScore == nil {
		return false
	}
	var most [2]int
	for side, o := range best {
		most[side] = o.longest
		if o.shortest < o.longest {
			most[side] = withSlack(o.longest)
		}
	}
	g.addMove(f.from, choice{f.from.nodes, f.first, [2]walk{best[old].walk, best[newer].walk}}, most).sampled = true
	return true
}

// score ranks a choice, by its first items first; nil rules it out. One side at least must take a short walk of a
// fixed length, or the move would unroll both loops and not relate them.
func (g *product) score(c choice, a, b *option) []int {
	const short = 3
	isShort := func(o *option) bool { return o.shortest == o.longest && o.longest <= short }
	if a.longest+b.longest == 0 || a.events != b.events || !isShort(a) && !isShort(b) || g.rejected[c] == banned {
		return nil
	}
	endsOld, endsNew := a.to == g.Funcs[old].Exit, b.to == g.Funcs[newer].Exit
	inStep := a.longest == 1 && b.longest == 1 && endsOld == endsNew
	weightOld, allOld := a.matched(b)
	weightNew, allNew := b.matched(a)
	return []int{
		oneIf(inStep && (g.lockstep || allOld && allNew)),
		oneIf(endsOld && endsNew),
		weightOld + weightNew,
		oneIf(inStep),
		oneIf(endsOld == endsNew),
		-a.longest - b.longest,
	}
}

func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}
