package effects

import (
	"iter"
	"slices"

	"transcheck/ir"
)

// A Mode says what an access does with its place.
type Mode uint8

// The modes.
const (
	Read Mode = iota
	Write
	Free    // releases the whole object that its pointer leads to
	Address // only takes the address
)

// A Form says how an access names its memory, and so what its Ref is.
type Form uint8

// The forms.
const (
	Place    Form = iota // Ref is a place, such as x, a[i].f or *p
	Block                // Ref is a pointer, and any bytes of its object are meant, as by free or memset
	Anything             // Ref is a call, and all that the callee can reach is meant
	Errno                // Ref is a call to the library, and the global errno is meant, if the program has it
)

// An Access is one mention of memory. A place is a base and a path. The base is the variable Var, or else what
// [Access.Pointer] leads to:
//
//	a[i].f      the variable a, then [i] .f
//	p.next.f    where p.next leads, then .f; a read of p and one of p.next come first
type Access struct {
	Ref  *ir.Expr
	Var  *ir.Var // nil if the access is indirect
	Mode Mode
	Form Form
	// Possible says that the statement can run without this access, or with only a part of it: it is left to a
	// callee, or stands to the right of && or ||.
	Possible bool
	Guard    *Guard // set only by GuardedAccesses
}

// A Guard is the left operand of an && or an ||, with the value that it must have for an access to happen.
type Guard struct {
	Test  *ir.Expr
	Holds bool
	Outer *Guard // a further condition, or nil
}

// Indirect reports whether the access is to memory that the statement does not name.
func (a Access) Indirect() bool { return a.Var == nil }

// Pointer returns the pointer that the statement follows or hands to the library, or nil.
func (a Access) Pointer() *ir.Expr {
	switch {
	case a.Form == Block:
		return a.Ref
	case a.Form != Place || a.Var != nil:
		return nil
	}
	return outermost(a.Ref).Args[0]
}

// A Step selects a part of a place: an element or a member.
type Step struct {
	Subscript *ir.Expr  // or nil
	Field     *ir.Field // or nil
	// Of is the type of the array or the structure. It is that of the pointer for a first subscript that moves one.
	Of *ir.Type
}

// Path returns the steps from the base to the place. It is empty for x and *p, and for every form but Place.
// So *p has no step where p[0] has one.
func (a Access) Path() []Step {
	if a.Form != Place {
		return nil
	}
	return appendPath(nil, a.Ref)
}

func appendPath(path []Step, place *ir.Expr) []Step {
	if isPart(place) {
		path = appendPath(path, place.Args[0])
	}
	switch place.Op {
	case ir.OpMember:
		path = append(path, Step{Field: place.Field, Of: place.Args[0].Type})
	case ir.OpIndex:
		path = slices.Grow(path, len(place.Args)-1)
		of := place.Args[0].Type
		for _, subscript := range place.Args[1:] {
			path = append(path, Step{Subscript: subscript, Of: of})
			of = of.Elem
		}
	}
	return path
}

// Subscripts returns those of the path, in order. The caller must not change the list.
func (a Access) Subscripts() []*ir.Expr {
	if a.Form == Place && a.Ref.Op == ir.OpIndex && a.Ref.Args[0].Op == ir.OpVar {
		return a.Ref.Args[1:]
	}
	var subscripts []*ir.Expr
	for _, step := range a.Path() {
		if step.Subscript != nil {
			subscripts = append(subscripts, step.Subscript)
		}
	}
	return subscripts
}

// Overwrites reports whether the access surely replaces all of Var.
func (a Access) Overwrites() bool { return a.Mode == Write && !a.Possible && a.Ref.Op == ir.OpVar }

// Changes reports whether the access writes or frees.
func (a Access) Changes() bool { return a.Mode == Write || a.Mode == Free }

// Accesses lists the accesses of s in the order in which they happen: the reads of its source, those that find its
// target, and then its writes. It does not allocate. For an expression e, pass ir.Stmt{Src: e}.
func Accesses(s ir.Stmt) iter.Seq[Access] {
	return func(yield func(Access) bool) {
		w := walker{yield: yield}
		w.statement(s)
	}
}

// GuardedAccesses is [Accesses] with each Guard filled in. It allocates one for each && and ||.
func GuardedAccesses(s ir.Stmt) iter.Seq[Access] {
	return func(yield func(Access) bool) {
		w := walker{yield: yield, withGuards: true}
		w.statement(s)
	}
}

// Whole returns an access to all of v.
func Whole(v *ir.Var, mode Mode) Access { return Access{Ref: v.Ref, Var: v, Mode: mode} }

// Target returns an access to any bytes of the object that a pointer leads to.
func Target(pointer *ir.Expr, mode Mode) Access {
	return Access{Ref: pointer, Mode: mode, Form: Block, Possible: true}
}

// isPart reports whether e selects a part of the place that is its first operand.
func isPart(e *ir.Expr) bool {
	return e.Op == ir.OpMember || e.Op == ir.OpIndex && !isPointer(e.Args[0])
}

// outermost returns the variable, the `*p` or the `p[i]…` of which a place is a part.
func outermost(place *ir.Expr) *ir.Expr {
	for isPart(place) {
		place = place.Args[0]
	}
	return place
}

// isArray reports whether e is a whole array. A pattern's expressions may have no type.
func isArray(e *ir.Expr) bool { return e.Type != nil && e.Type.Kind == ir.Array }

func isPointer(e *ir.Expr) bool { return e.Type != nil && e.Type.Kind == ir.Pointer }
