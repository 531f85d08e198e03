package ir

// A Footprint bounds the memory that a call may touch, apart from the arrays that it is passed. Package effects
// computes it when a program loads. It stays true under correct rewrites, which keep what a function does.
type Footprint struct {
	Reads, Writes Touched // freeing counts as writing
	// Errno is, for a function of the library, the program's errno; nil if it has none.
	Errno *Global
}

// Touched is a set of memory.
type Touched struct {
	// Globals has the bit [Global.Number] modulo 256 of each global that is named.
	Globals [4]uint64
	// Addressable says that a pointer may lead to one of those globals.
	Addressable bool
	// Cells says that it holds whatever a pointer from outside the function may lead to.
	Cells bool
}

// Add puts a global in t.
func (t *Touched) Add(g *Global) {
	t.Globals[g.Number/64%4] |= 1 << (g.Number % 64)
	t.Addressable = t.Addressable || !g.Unaddressed
}

// MayName reports whether g may be among the globals of t.
func (t *Touched) MayName(g *Global) bool { return t.Globals[g.Number/64%4]&(1<<(g.Number%64)) != 0 }

// Include adds all that u holds.
func (t *Touched) Include(u Touched) {
	for i, word := range u.Globals {
		t.Globals[i] |= word
	}
	t.Addressable = t.Addressable || u.Addressable
	t.Cells = t.Cells || u.Cells
}
