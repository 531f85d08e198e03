package ir

// Assumptions is a set of facts that a rewrite rests on, and that may be false where pointers overlap. A writer must
// test them at run time, or refuse the rewrite.
type Assumptions uint8

const (
	// ArraysApart says that accesses with different bases share no memory within the loops that were changed.
	ArraysApart Assumptions = 1 << iota
	// ArraysApartThroughout says the same of the whole function. It comes with ArraysApart.
	ArraysApartThroughout

	// AllAssumptions is what a change of unknown origin may rest on.
	AllAssumptions = ArraysApart | ArraysApartThroughout
)

// Has reports whether a holds all of b.
func (a Assumptions) Has(b Assumptions) bool { return a&b == b }
