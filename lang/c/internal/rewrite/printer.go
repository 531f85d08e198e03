package rewrite

import (
	"slices"

	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/ir/bounds"
	"transcheck/ir/effects"
	"transcheck/lang/c/internal/lower"
	"transcheck/lang/c/internal/ranges"
)

// A printer writes the expressions of new nodes. It tries the text that stood in the same place (splice.go), then
// any spelling of the same expression in the region, and last builds the expression from its operands.
//
// The old program is taken not to overflow. So an expression may be written as it was where it is still evaluated
// as it was, and elsewhere only if interval arithmetic shows that it cannot overflow.
type printer struct {
	*function
	region    *region // nil for a patch
	env       ranges.Env
	wide      map[*ir.Var]bool           // the old variables that are declared anew as `long` here
	spellings map[string]*lower.Spelling // the region's, by their expression
	evaluated []*ir.Expr                 // invariant expressions that the old region always evaluated first
	depth     int                        // how many ifs and loops of the region lie around what is being written

	overflows []*ir.Expr // the expressions that could not be shown to fit any type
	tooNarrow []*ir.Var  // the variables that were given a value too large for them

	// Of the node that is being written:
	node, original *ir.Node     // original is the old node whose text it follows
	runsAsBefore   bool         // it runs only when original would have
	values         substitution // what turns original into it, or nil
	uncast         bool         // it has needed no new cast
}

// A term is C with the value of some expression, and the range of that value if it is an integer.
type term struct {
	csyntax.Expr
	ranges.Range
}

func (f *function) newPrinter(r *region) *printer {
	p := &printer{function: f, region: r}
	p.env.Holds = p.valuesOf
	if r != nil {
		p.spellings = f.spellingsOf(r.oldNodes)
	}
	return p
}

func (p *printer) number(v *ir.Var) csyntax.Number {
	if p.wide[v] {
		return csyntax.Long
	}
	return p.function.number(v)
}

// valuesOf returns the values that a variable may have.
func (p *printer) valuesOf(v *ir.Var) ranges.Range {
	if p.isInferred(v) && !p.counters[v] && p.number(v) != csyntax.ULong {
		return p.assigned[v].orZero().Meet(typeRange(p.number(v)))
	}
	return typeRange(p.number(v))
}

// startNode prepares to write n, following the text of an old node.
func (p *printer) startNode(n, original *ir.Node) {
	p.node, p.original = n, original
	p.values = nil
	p.uncast = true
	p.runsAsBefore = !p.speculated(p.old.Sites[original.ID].Part) && !p.old.Sites[original.ID].Part.CountsDown()
	if !n.Equal(original.Stmt) && !p.inForHeader() {
		p.values = p.unify([]*ir.Node{original}, []*ir.Node{n})
	}
}

// inForHeader reports whether the node or its original is part of a `for` header, whose values loop rules change.
func (p *printer) inForHeader() bool { return isForPart(p.node) || isForPart(p.original) }

func isForPart(n *ir.Node) bool {
	return n.Form == ir.ForInit || n.Form == ir.ForTest || n.Form == ir.ForStep
}

// sameValue reports whether now, in the node being written, has the value that old had in the original.
func (p *printer) sameValue(old, now *ir.Expr) bool { return p.runsAsBefore && p.standsFor(old, now) }

// standsFor reports whether now has the value of old whenever the original would have run.
func (p *printer) standsFor(old, now *ir.Expr) bool {
	switch {
	case p.inForHeader():
		return old.Equal(now)
	case p.values != nil:
		return p.values.turnsInto(old, now)
	case old.SameHead(now) && slices.EqualFunc(old.Args, now.Args, p.standsFor):
		return true
	case isInt(old) && isInt(now) && bounds.Same(old, now):
		return true
	}
	isAlike := old.Type == nil || now.Type == nil || old.Type.Kind == now.Type.Kind
	return isAlike && old.Op != ir.OpConst && (len(now.Args) == 0 || p.isCell(now)) && !effects.AnyRead(p.node.Stmt, old.Equal)
}

func (p *printer) term(made csyntax.Expr, e *ir.Expr) term {
	t := term{Expr: made}
	if limits := typeRange(made.Number); limits.Min != nil && e.Type != nil &&
		(e.Type.IsInteger() || e.Type.Kind == ir.Bool) {
		t.Range = p.env.Of(e).Meet(limits)
	}
	return t
}

// expr returns e. If like is not nil, it is what stood in e's place.
func (p *printer) expr(e *ir.Expr, like *lower.Spelling) term {
	if like != nil && p.sameValue(like.Expr, e) {
		return p.fitted(e, like, like.Number)
	}
	if fits := p.computedAs(e); fits != 0 {
		return p.fitted(e, like, fits)
	}
	before := len(p.overflows)
	t := p.compose(e, like, 0)
	if len(p.overflows) == before || !isRing(e) || !p.wasComputed(e) {
		return t
	}
	// Where the old program did not compute the value it is not used, and may wrap.
	p.overflows = p.overflows[:before]
	number := csyntax.NumberOf(e.Type)
	return term{p.modular(e).To(number), typeRange(number)}
}

// computedAs returns the type in which the original has computed e just when the node does, or zero.
func (p *printer) computedAs(e *ir.Expr) (number csyntax.Number) {
	if p.runsAsBefore && isArithmetic(e) && !p.inForHeader() && len(p.wide) == 0 {
		effects.EachComputed(p.original.Stmt, func(old *ir.Expr) {
			if old.Type.IsBounded() && old.Equal(e) {
				number = csyntax.NumberOf(old.Type)
			}
		})
	}
	return number
}

// compose returns e. Unless fits is zero, the value of e is known to fit that type.
func (p *printer) compose(e *ir.Expr, like *lower.Spelling, fits csyntax.Number) term {
	if like != nil && like.Whole {
		if t, ok := p.editSpelling(e, like); ok {
			return t
		}
	}
	if t, ok := p.findSpelling(e); ok {
		return t
	}
	switch {
	case e.Op == ir.OpConst && e.Type.Kind == ir.Pointer:
		return term{Expr: p.null()}
	case e.Op == ir.OpConst:
		return p.term(csyntax.Literal(e), e)
	case e.Op == ir.OpVar:
		return p.term(p.variable(e.Var), e)
	case e.Op == ir.OpWithin:
		return p.term(p.fitted(e.Args[0], nil, fits).Expr, e)
	case e.Op.IsPlace() || e.Type.Kind == ir.Pointer || e.Args[0].Type.Kind == ir.Pointer:
		return p.term(p.memory(e), e)
	}
	if e.Type.Kind == ir.Int || e.Op.IsComparison() && e.Args[0].Type.Kind == ir.Int {
		return p.integer(e, fits)
	}
	made := csyntax.Print(e, p.plain)
	if name := csyntax.Library(e); name != "" && !p.isTaken(name) {
		p.refuseAt(p.node, "the rewrite calls %s, so the file must include <math.h>", name)
	}
	return p.term(made, e)
}

// plain returns e, where no old text stood in its place.
func (p *printer) plain(e *ir.Expr) csyntax.Expr { return p.expr(e, nil).Expr }
