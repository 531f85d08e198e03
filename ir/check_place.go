package ir

import (
	"transcheck/internal/words"
	"transcheck/ir/internal/fault"
)

// part types a value, or a place that may be a whole array.
func (c *checker) part(e *Expr) *Expr {
	switch e.Op {
	case OpVar:
		return e
	case OpIndex:
		return c.element(e)
	case OpMember:
		return c.member(e)
	case OpDeref:
		x := c.value(e.Args[0])
		if x.Type.Kind != Pointer || x.Op == OpConst {
			c.fail(e, "`*` follows a pointer, not %s", describe(x))
		}
		c.followable(e, x)
		return c.setType(c.setArg(e, e, 0, x), e, x.Type.Elem)
	}
	return c.value(e)
}

// followable checks that the size of what a pointer leads to is known.
func (c *checker) followable(at, pointer *Expr) {
	if pointer.Type.Elem == nil || !pointer.Type.Elem.IsComplete() {
		c.fail(at, "%s leads to no known type; convert it with `as`", describe(pointer))
	}
}

// placeValue types a place whose value is used.
func (c *checker) placeValue(e *Expr) *Expr {
	typed := c.part(e)
	if typed.Type.Kind != Array {
		return typed
	}
	missing := len(typed.Type.Extents())
	if typed.Op == OpIndex {
		c.failSubscripts(typed, typed.Args[0], missing+len(typed.Args)-1)
	}
	c.fail(nil, "the array %s needs %s here", fault.Quote(typed.String()), words.Count(missing, "subscript"))
	return nil
}

func (c *checker) failSubscripts(e, base *Expr, want int) {
	c.fail(e, "%s takes %s, not %d", describe(base), words.Count(want, "subscript"), len(e.Args)-1)
}

func (c *checker) element(e *Expr) *Expr {
	base := c.part(e.Args[0])
	made, t := c.setArg(e, e, 0, base), base.Type
	if t.Kind != Array && t.Kind != Pointer {
		c.fail(e, "%s is not an array", describe(base))
	}
	nested := base.Op == OpIndex && t.Kind == Array
	for i := 1; i < len(e.Args); i++ {
		if t.Kind == Pointer {
			c.followable(e, &Expr{Op: OpVar, Type: t, Var: &Var{Name: base.String()}})
			nested = nested || i > 1
		} else if t.Kind != Array {
			c.failSubscripts(e, base, i-1)
		}
		made, t = c.setArg(made, e, i, c.integer(e.Args[i], "a subscript")), t.Elem
	}
	if nested {
		made = Index(base, made.Args[1:]...)
		made.Pos = e.Pos
	}
	return c.setType(made, e, t)
}

// member types `s.f`. If s is a pointer, it is followed first.
func (c *checker) member(e *Expr) *Expr {
	base := c.part(e.Args[0])
	if base.Type.Kind == Pointer && base.Type.Elem != nil && base.Type.Elem.Kind == Struct {
		base = Deref(base)
	}
	if base.Type.Kind != Struct {
		c.fail(e, "%s is not a structure", describe(base))
	}
	field := base.Type.Field(e.Field.Name)
	if field == nil {
		var names []string
		for _, f := range base.Type.Fields {
			names = append(names, f.Name)
		}
		c.fail(e, "%s has no member %s%s", describe(base), fault.Quote(e.Field.Name), DidYouMean(e.Field.Name, names))
	}
	made := c.setArg(e, e, 0, base)
	if made.Field != field {
		made = c.own(made, e)
		made.Field = field
	}
	return c.setType(made, e, field.Type)
}

func (c *checker) address(e *Expr) *Expr {
	place := e.Args[0]
	if !place.Op.IsPlace() {
		c.fail(e, "`&` takes a variable, an element or a member, not %s", fault.Quote(place.String()))
	}
	place = c.part(place)
	if root := place.Root(); root != nil && root.Global != nil && root.Global.Named {
		c.fail(e, "%s only names a constant, and has no address", fault.Quote(root.Name))
	} else if root != nil && root.Type.Kind == Array && c.isParameter(root) {
		c.fail(e, "no pointer points into the array parameter %s; pass a pointer instead", fault.Quote(root.Name))
	}
	return c.setType(c.setArg(e, e, 0, place), e, PointerTo(place.Type))
}

func (c *checker) isParameter(v *Var) bool {
	return c.sig != nil && v.Global == nil && int(v.ID) < len(c.sig.Params)
}

// pointeeExtents types the extents of the arrays that a pointer within t leads to.
func (c *checker) pointeeExtents(t *Type) {
	for t = t.Element(); t.Elem != nil && c.fn != nil; t = t.Elem {
		if t.Extent != nil {
			t.Extent = c.integer(t.Extent, "an extent")
			if t.Extent.Any(readsMemory) {
				c.fail(t.Extent, "the extent in a pointer's type cannot read an array or follow a pointer")
			}
		}
	}
}

func readsMemory(e *Expr) bool { return e.Op.IsPlace() && e.Op != OpVar }

// initialValues types the first values of a global.
func (c *checker) initialValues(g *Global) {
	c.pos = g.Var.Pos
	for i, init := range g.Init {
		t := g.Var.Type.ScalarAt(init.Offset)
		value := coerce(c.value(init.Value), t)
		if value == nil || !isInitial(value) || value.Op == OpConst && !t.Fits(value.Int()) {
			c.fail(init.Value, "the first value of a part of %s must be a constant of type %s, not %s",
				fault.Quote(g.Var.Name), t, fault.Quote(init.Value.String()))
		}
		g.Init[i].Value = value
	}
}

// isInitial reports whether e is a literal, or an address that is known before the program runs.
func isInitial(e *Expr) bool {
	switch e.Op {
	case OpConvert:
		return e.Type.Kind == Pointer && isInitial(e.Args[0])
	case OpAddr:
		root := e.Args[0].Root()
		return root != nil && !e.Any(func(part *Expr) bool { return part.Op == OpVar && part.Var != root })
	}
	return e.Op == OpConst || e.Op == OpFunc
}
