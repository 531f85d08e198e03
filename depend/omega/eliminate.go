package omega

import (
	"slices"

	"transcheck/ir/linear"
)

// The Omega test for one convex set. Equalities go first, each by substitution for one variable. Then the variables
// are eliminated from the inequalities one by one, by Fourier and Motzkin's method. That is exact over the integers
// if the variable has the coefficient ±1 in all its lower bounds or in all its upper ones; solveInexact does the rest.
// The trail records each elimination, and is read backward to build a point.

// A problem is a convex set in scratch rows, which solving it destroys.
type problem struct {
	zero   []Row
	bounds []bound
	empty  bool
}

// A bound is a row that is not negative, with coprime coefficients.
type bound struct {
	Row
	hash int64 // linear in the coefficients, so that opposite rows have opposite hashes
}

// An elimination says how to find a variable's value once those eliminated after it have theirs.
type elimination struct {
	variable int
	value    Row     // what was substituted for it, or
	bounds   []bound // all the bounds on it
}

func (s *Solver) solveConvex(vars int, set Set) (Point, Verdict) {
	s.width, s.overflow = vars+1, false
	s.ints = s.ints[:0]
	s.bounds = s.bounds[:0]
	s.trail = s.trail[:0]
	p := problem{bounds: s.newBounds(len(set.NonNeg))}
	var few [8]Row
	p.zero = few[:0]
	for _, r := range set.Zero {
		p.zero = append(p.zero, s.newRow(r))
	}
	for _, r := range set.NonNeg {
		p.bounds = append(p.bounds, bound{Row: s.newRow(r)})
	}
	point := make(Point, s.width)
	found := s.solve(p, point)
	switch {
	case s.failed():
		return nil, Unknown
	case found:
		return point, Found
	}
	return nil, Empty
}

func (s *Solver) failed() bool { return s.overflow || s.Steps < 0 }

func (s *Solver) newRow(from Row) Row {
	if len(s.ints)+s.width > cap(s.ints) {
		s.ints = make([]int64, 0, 2*cap(s.ints)+32*s.width)
	}
	start := len(s.ints)
	s.ints = s.ints[:start+s.width]
	r := Row(s.ints[start:])
	clear(r[copy(r, from):])
	if slices.Contains(from, outOfRange) {
		s.overflow = true
		clear(r)
	}
	s.Steps -= s.width
	return r
}

func (s *Solver) newBounds(room int) []bound {
	if len(s.bounds)+room > cap(s.bounds) {
		s.bounds = make([]bound, 0, 2*cap(s.bounds)+room+64)
	}
	start := len(s.bounds)
	s.bounds = s.bounds[:start+room]
	return s.bounds[start : start : start+room]
}

// solve reports whether p has a point, and stores one. Its answer means nothing if the solver has failed.
func (s *Solver) solve(p problem, point Point) bool {
	start := len(s.trail)
	defer func() { s.trail = s.trail[:start] }()
	s.removeEqualities(&p)
	clear(point)
	point[0] = 1
	for len(p.bounds) > 0 && !p.empty && !s.failed() {
		k, exact := s.cheapestVariable(p.bounds)
		if !exact {
			p.empty = !s.solveInexact(p.bounds, k, point)
			break
		}
		on, rest := partition(p.bounds, k)
		s.trail = append(s.trail, elimination{variable: k, bounds: on})
		p = s.shadow(on, rest, k, false)
		if len(p.zero) > 0 {
			s.removeEqualities(&p)
		}
	}
	if p.empty || s.failed() {
		return false
	}
	for _, st := range slices.Backward(s.trail[start:]) {
		if st.value != nil {
			point[st.variable] = s.dot(st.value, point)
		} else {
			s.extend(point, st.variable, st.bounds)
		}
	}
	return true
}

// removeEqualities substitutes until p has none, and leaves its bounds with coprime coefficients and no two parallel.
func (s *Solver) removeEqualities(p *problem) {
	for again := true; again && !p.empty && !s.failed(); again = len(p.zero) > 0 {
		for len(p.zero) > 0 && !p.empty && !s.failed() {
			s.reduceEquality(p)
		}
		old := p.bounds
		p.bounds = old[:0]
		for _, b := range old {
			s.add(p, b.Row)
		}
	}
}

// reduceEquality solves the last equality for a variable. If none has the coefficient ±1, it changes variables
// so that the coefficients shrink, as in Euclid's algorithm.
func (s *Solver) reduceEquality(p *problem) {
	r := p.zero[len(p.zero)-1]
	g := r.divisor()
	if g == 0 || g > 1 && r[0]%g != 0 {
		p.empty = r[0] != 0
		p.zero = p.zero[:len(p.zero)-1]
		return
	}
	r.divide(g)
	k := 0 // the variable with the smallest coefficient
	for j := 1; j < len(r); j++ {
		if r[j] != 0 && (k == 0 || abs(r[j]) <= abs(r[k])) {
			k = j
		}
	}
	value, size := s.newRow(nil), abs(r[k])
	for j, c := range r {
		value[j] = linear.FloorDiv(c, size)
		if r[k] > 0 {
			value[j] = -value[j]
		}
	}
	value[k] = 1 // a new variable takes the old one's column
	if size == 1 {
		value[k] = 0
		p.zero = p.zero[:len(p.zero)-1]
	}
	s.trail = append(s.trail, elimination{variable: k, value: value})
	for _, r := range p.zero {
		s.substitute(r, k, value)
	}
	for _, b := range p.bounds {
		s.substitute(b.Row, k, value)
	}
	s.Steps -= s.width * (len(p.zero) + len(p.bounds))
}

func (s *Solver) substitute(r Row, k int, value Row) {
	if by := r[k]; by != 0 {
		r[k] = 0
		s.addMultiple(r, by, value)
	}
}

// add puts r ≥ 0 among p's bounds. It keeps the tighter of two parallel bounds, and compares opposite ones.
func (s *Solver) add(p *problem, r Row) {
	g := r.divisor()
	if g == 0 {
		p.empty = p.empty || r[0] < 0
		return
	}
	r.divide(g)
	var hash int64
	for _, c := range r[1:] {
		hash = hash*1_000_003 + c
	}
	s.Steps -= len(p.bounds)
	parallel := -1
	for at, b := range p.bounds {
		switch {
		case b.hash == hash && slices.Equal(b.Row[1:], r[1:]):
			parallel = at
		case b.hash == -hash && slices.EqualFunc(b.Row[1:], r[1:], func(x, y int64) bool { return x == -y }):
			if r[0] < -b.Row[0] {
				p.empty = true
			} else if r[0] == -b.Row[0] {
				p.zero = append(p.zero, s.newRow(r))
			}
		}
	}
	if parallel < 0 {
		p.bounds = append(p.bounds, bound{r, hash})
	} else if r[0] < p.bounds[parallel].Row[0] {
		p.bounds[parallel].Row = r
	}
}

// cheapestVariable prefers a variable whose elimination is exact, and then one that makes few new bounds.
func (s *Solver) cheapestVariable(bounds []bound) (best int, exact bool) {
	s.Steps -= s.width * len(bounds)
	var least int64
	for k := s.width - 1; k > 0; k-- {
		var lower, upper, steepestLower, steepestUpper int64
		for _, b := range bounds {
			if c := b.Row[k]; c > 0 {
				lower, steepestLower = lower+1, max(steepestLower, c)
			} else if c < 0 {
				upper, steepestUpper = upper+1, max(steepestUpper, -c)
			}
		}
		if lower+upper == 0 {
			continue
		}
		cost, steepness := lower*upper-lower-upper, min(steepestLower, steepestUpper)
		if steepness == 0 {
			return k, true
		}
		if steepness > 1 {
			cost += min(steepness, 1<<20) << 32
		}
		if best == 0 || cost < least {
			best, least = k, cost
			exact = steepness == 1
		}
	}
	return best, exact
}

// partition reorders bounds into those on the variable k and the rest.
func partition(bounds []bound, k int) (on, rest []bound) {
	count := 0
	for at, b := range bounds {
		if b.Row[k] != 0 {
			bounds[at], bounds[count] = bounds[count], b
			count++
		}
	}
	return bounds[:count:count], bounds[count:]
}

// shadow eliminates the variable k by Fourier and Motzkin's method, and reuses the rows of rest. Over each point of the
// real shadow lies a real point of the set, and over each point of the dark one an integer point.
func (s *Solver) shadow(on, rest []bound, k int, dark bool) problem {
	p := problem{bounds: append(s.newBounds(len(rest)+len(on)), rest...)}
	for _, lower := range on {
		for _, upper := range on {
			a, b := lower.Row[k], -upper.Row[k]
			if a <= 0 || b <= 0 || p.empty || s.failed() {
				continue
			}
			r := s.newRow(nil)
			s.addMultiple(r, b, lower.Row)
			s.addMultiple(r, a, upper.Row)
			if dark {
				r[0] = s.mulAdd(1-a, b-1, r[0])
			}
			s.add(&p, r)
		}
	}
	return p
}

// extend gives the variable k the value nearest zero within its bounds, and reports whether there is one.
func (s *Solver) extend(point Point, k int, bounds []bound) bool {
	point[k] = 0
	low, high := int64(outOfRange+1), int64(-(outOfRange + 1))
	for _, b := range bounds {
		if c, rest := b.Row[k], s.dot(b.Row, point); c > 0 {
			low = max(low, -linear.FloorDiv(rest, c))
		} else {
			high = min(high, linear.FloorDiv(rest, -c))
		}
	}
	point[k] = min(max(0, low), high)
	return low <= high
}

// solveInexact handles a variable that has a coefficient other than ±1 both in a lower and in an upper bound. A point
// that is not over the dark shadow lies close to a lower bound, so those few planes, the splinters, are tried in turn.
func (s *Solver) solveInexact(bounds []bound, k int, point Point) bool {
	on, rest := partition(bounds, k)
	if !s.solve(s.shadow(on, s.copyBounds(rest), k, false), point) {
		return false
	}
	if s.extend(point, k, on) {
		return true
	}
	if s.solve(s.shadow(on, s.copyBounds(rest), k, true), point) {
		return s.extend(point, k, on)
	}
	var steepest int64
	for _, upper := range on {
		steepest = max(steepest, -upper.Row[k])
	}
	for _, lower := range on {
		a := lower.Row[k]
		if a <= 0 {
			continue
		}
		last := linear.FloorDiv(s.mulAdd(a, steepest-1, -steepest), steepest)
		for gap := int64(0); gap <= last && !s.failed(); gap++ {
			plane := s.newRow(lower.Row)
			plane[0] = s.mulAdd(-1, gap, plane[0])
			if s.solve(problem{zero: []Row{plane}, bounds: s.copyBounds(bounds)}, point) {
				return true
			}
		}
	}
	return false
}

func (s *Solver) copyBounds(bounds []bound) []bound {
	made := s.newBounds(len(bounds))
	for _, b := range bounds {
		made = append(made, bound{s.newRow(b.Row), b.hash})
	}
	return made
}
