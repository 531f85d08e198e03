package diff

import (
	"slices"

	"transcheck/ir"
)

// A Comparer compares parts of two programs, in which one name may stand for two things. It remembers the structures
// that it has compared. The zero value is ready for use.
type Comparer struct {
	structs map[[2]*ir.Type]bool
	assumed [][2]*ir.Type // the structures that the comparison under way has taken to be the same
}

// SameSignature reports whether two functions have the same types of parameters, by position, and of result.
func (c *Comparer) SameSignature(a, b *ir.Signature) bool {
	sameParam := func(v, w *ir.Var) bool { return c.SameType(v.Type, w.Type) }
	return a.Variadic == b.Variadic && c.SameType(a.Result, b.Result) && slices.EqualFunc(a.Params, b.Params, sameParam)
}

// SameType reports whether two types differ at most in their extents. The bounds of an int count, and so do the
// members of every structure that the types lead to. Either may be nil.
func (c *Comparer) SameType(t, u *ir.Type) bool {
	for ; t != u; t, u = t.Elem, u.Elem {
		if t == nil || u == nil || t.Kind != u.Kind || t.Bits != u.Bits {
			return false
		}
		if t.Kind == ir.Struct {
			return c.sameStruct(t, u)
		}
	}
	return true
}

// sameStruct compares layouts. Structures may lead to themselves, so it takes a pair to be the same while it compares
// their members, and forgets whatever rested on that if they are not.
func (c *Comparer) sameStruct(t, u *ir.Type) bool {
	if !t.IsComplete() || !u.IsComplete() { // code can only pass on a pointer to it
		return t.Name == u.Name
	}
	pair := [2]*ir.Type{t, u}
	if same, known := c.structs[pair]; known {
		return same
	}
	if c.structs == nil {
		c.structs = map[[2]*ir.Type]bool{}
	}
	start := len(c.assumed)
	c.structs[pair] = true
	c.assumed = append(c.assumed, pair)
	if slices.EqualFunc(t.Fields, u.Fields, c.sameField) {
		return true
	}
	for _, doubtful := range c.assumed[start:] {
		delete(c.structs, doubtful)
	}
	c.assumed = c.assumed[:start]
	c.structs[pair] = false
	return false
}

func (c *Comparer) sameField(f, g *ir.Field) bool {
	m := &matcher{Comparer: c}
	return f.Name == g.Name && f.Offset == g.Offset && m.sameTypeAndExtents(f.Type, g.Type)
}
