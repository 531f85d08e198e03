// Package invariant guesses what holds at a node of a product graph, for the provers of programs and of rules.
//
//	hull := invariant.HullOf([]int64{0, 1})
//	hull = hull.Join([]int64{1, 3}) // the one equation left is y == 2 * x + 1
//
// A guess starts as the strongest that fits one point, and is weakened by each further point, whether from a sample run
// or from a solver's counterexample, until it is inductive (Flanagan and Leino, "Houdini", 2001). The solver can weaken
// each only a bounded number of times. Nothing here is trusted: the provers check whatever was guessed.
package invariant

// A Bound is the largest value that some difference has had. The zero Bound says that it is negative.
type Bound struct {
	least  int64 // the least number above all the values
	raised int   // how often by the solver, which could go on raising it by one for ever
	gone   bool
}

// Most returns the bound, and whether there still is one.
func (b *Bound) Most() (most int64, exists bool) { return b.least - 1, !b.gone }

// Join raises the bound to a value. A bound far from zero is an accident of the samples, and is dropped.
func (b *Bound) Join(value int64, bySolver bool) (changed bool) {
	const mostRaised, farthest = 2, 3
	if b.gone || value < b.least {
		return false
	}
	b.least = value + 1
	if bySolver {
		b.raised++
	}
	b.gone = b.raised > mostRaised || value > farthest
	return true
}

// Drop gives up the bound.
func (b *Bound) Drop() (changed bool) {
	changed = !b.gone
	b.gone = true
	return changed
}
