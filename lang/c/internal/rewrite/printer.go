package rewrite

import (
	"slices"

	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/ir/bounds"
	"transcheck/ir/effects"
	"transcheck/ir/interp"
	"transcheck/lang/c/internal/lower"
	"transcheck/lang/c/internal/ranges"
	"transcheck/lang/c/internal/tree"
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
	constants []*lower.Spelling          // the constants in the headers of the region's loops
	evaluated []*ir.Expr                 // invariant expressions that the old region always evaluated first
	depth     int                        // how many ifs and loops of the region lie around what is being written

	overflows []*ir.Expr // the expressions that could not be shown to fit any type
	tooNarrow []*ir.Var  // the indices that were given a value too large for them

	// Of the node that is being written:
	node, original *ir.Node     // original is the old node whose text it follows
	runsAsBefore   bool         // it runs only when original would have
	values         substitution // what turns original into it, or nil
	inHeader       bool         // constants may be written in terms of the macros in loop headers
	uncast         bool         // it has needed no new cast
}

// A term is C with the value of some expression, and the range of that value if it is an integer.
type term struct {
	csyntax.Expr
	ranges.Range
}

func (f *function) newPrinter(r *region) *printer {
	p := &printer{function: f, region: r, spellings: map[string]*lower.Spelling{}}
	p.env.Holds = p.valuesOf
	if r != nil {
		p.indexSpellings(r.oldNodes)
	}
	return p
}

// indexSpellings fills in spellings and constants from old nodes.
func (p *printer) indexSpellings(olds []*ir.Node) {
	for _, old := range olds {
		for _, s := range slices.Backward(p.old.Sites[old.ID].Known) {
			switch key := s.Expr.String(); {
			case !s.Whole || s.Number == 0:
			case s.Expr.Op == ir.OpConst:
				if (old.Form == ir.While || isForPart(old)) && s.Expr.Type.IsInteger() {
					p.constants = append(p.constants, s)
				}
			case p.spellings[key] == nil || isParenthesised(p.spellings[key], s):
				p.spellings[key] = s
			}
		}
	}
}

func isParenthesised(outer, inner *lower.Spelling) bool {
	return len(outer.Kids) == 1 && outer.Kids[0] == inner && outer.Expr == inner.Expr && outer.Number == inner.Number
}

func (p *printer) number(v *ir.Var) csyntax.Number {
	if p.wide[v] {
		return csyntax.Long
	}
	return p.function.number(v)
}

// valuesOf returns the values that a variable or its elements may have.
func (p *printer) valuesOf(v *ir.Var) ranges.Range {
	if p.isNew(v) && !p.counters[v] {
		return p.assigned[v].orZero().Meet(typeRange(p.number(v)))
	}
	return typeRange(p.number(v))
}

// An assignedRange holds the values that the statements written so far assign to a new variable.
type assignedRange struct {
	ranges.Range
	widenings int
}

func (g assignedRange) orZero() ranges.Range {
	if g.widenings == 0 {
		return ranges.Exactly(0)
	}
	return g.Range
}

// maxWidenings is how often such a range may grow before it is widened to that of a `long`, so that retrying ends.
const maxWidenings = 4

// noteAssigned notes that a new variable is assigned some values.
func (p *printer) noteAssigned(v *ir.Var, values ranges.Range) {
	g := p.assigned[v]
	if values.Within(g.orZero()) {
		return
	}
	g = assignedRange{g.orZero().Join(values), g.widenings + 1}
	if g.widenings > maxWidenings {
		g.Range = typeRange(csyntax.Long)
	}
	p.assigned[v] = g
	p.long[v] = p.long[v] || !g.Fits(csyntax.Int)
	p.outdated = true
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

// speculated reports whether what is being written may run when an old statement did not, because it has moved out of
// an if or a loop that held that statement.
func (p *printer) speculated(old *lower.Part) bool {
	if p.region == nil || old == nil {
		return false
	}
	depth := 0
	for outer := old.Parent; p.region.holds(outer); outer = outer.Parent {
		if outer.Kind == tree.If || outer.Kind == tree.For || outer.Kind == tree.While {
			if p.region.tests[outer.Kids[0].First-1] && !p.surelyRuns(outer) {
				depth++
			}
		}
	}
	return depth > p.depth
}

// surelyRuns reports whether a statement is a `for` between constants whose body runs.
func (f *function) surelyRuns(loop *lower.Part) bool {
	if !loop.Canonical {
		return false
	}
	init, test, _ := f.old.Header(loop)
	holds, known := interp.Fold(bounds.Substitute(test.Src, map[*ir.Var]*ir.Expr{init.Dst.Var: init.Src}))
	return known && holds.Bits != 0
}

// sameValue reports whether now, in the node being written, has the value that old had in the original.
func (p *printer) sameValue(old, now *ir.Expr) bool {
	switch {
	case !p.runsAsBefore:
		return false
	case p.inForHeader():
		return old.Equal(now)
	case p.values != nil:
		return p.values.turnsInto(old, now)
	case old.SameHead(now) && slices.EqualFunc(old.Args, now.Args, p.sameValue):
		return true
	}
	return old.Op != ir.OpConst && len(now.Args) == 0 && !p.node.Any(old.Equal)
}

func (p *printer) term(made csyntax.Expr, e *ir.Expr) term {
	t := term{Expr: made}
	if limits := typeRange(made.Number); limits.Min != nil && e.Type != nil && !e.Type.IsFloat() &&
		e.Type.Kind != ir.Array {
		t.Range = p.env.Of(e).Meet(limits)
	}
	return t
}

// expr returns e. If like is not nil, it is what stood in e's place.
func (p *printer) expr(e *ir.Expr, like *lower.Spelling) term {
	if like != nil && p.sameValue(like.Expr, e) {
		return p.fitted(e, like, like.Number)
	}
	return p.compose(e, like, 0)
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
	switch e.Op {
	case ir.OpConst:
		return p.constant(e)
	case ir.OpVar:
		return p.term(csyntax.Primary(p.name(e.Var), p.number(e.Var)), e)
	case ir.OpIndex:
		return p.element(e)
	case ir.OpDeref, ir.OpAddr:
		p.refuseAt(p.node, "the rewrite makes `%s`, and pointers have no form in rewritten C", e)
	}
	if e.Type == ir.IntType || e.Op.IsComparison() && e.Args[0].Type == ir.IntType {
		return p.integer(e, fits)
	}
	made := csyntax.Print(e, p.plain)
	if name := csyntax.Library(e); name != "" && !p.file.Taken(name, p.old.Tree) {
		p.refuseAt(p.node, "the rewrite calls %s, so the file must include <math.h>", name)
	}
	return p.term(made, e)
}

// plain returns e, where no old text stood in its place.
func (p *printer) plain(e *ir.Expr) csyntax.Expr { return p.expr(e, nil).Expr }

func (p *printer) element(e *ir.Expr) term {
	array := e.Args[0].Var
	made := csyntax.Primary(p.name(array), p.number(array))
	if array != nil {
		defer setUntil(&p.inHeader, false)()
		made.Text = csyntax.Print(e, func(arg *ir.Expr) csyntax.Expr {
			if arg == e.Args[0] {
				return made
			}
			return p.fitted(arg, nil, csyntax.Long).Expr
		}).Text
	}
	return p.term(made, e)
}

// findSpelling returns e as the original or the region spells it, if that is safe here.
func (p *printer) findSpelling(e *ir.Expr) (term, bool) {
	var found *lower.Spelling
	for _, s := range slices.Backward(p.old.Sites[p.original.ID].Known) {
		if s.Whole && s.Number != 0 && s.Expr.Equal(e) && (found == nil || isParenthesised(found, s)) &&
			(e.Op != ir.OpConst || s.Expr == e || e.Type.IsFloat()) {
			found = s
		}
	}
	// The graph has `i < n` as `i <= n - 1`, so only what is spelled was computed.
	computed := slices.ContainsFunc(p.evaluated, e.Equal) || found != nil && p.runsAsBefore &&
		effects.Computes(p.original.Stmt, e)
	if found == nil && len(p.spellings) > 0 {
		found = p.spellings[e.String()]
	}
	if found == nil || !found.Expr.Equal(e) || !p.keepsMeaning(found) || !computed && !p.fitsAsWritten(found) {
		return term{}, false
	}
	return p.written(found, p.file.TextOf(found.Span), e), true
}

// written returns text, which is e in the form of the spelling s, as a term.
func (p *printer) written(s *lower.Spelling, text string, e *ir.Expr) term {
	made := textOf(s, text)
	if e.Type == ir.IntType && p.isWide(s) {
		made.Number = csyntax.Long
	}
	return p.term(made, e)
}

// isWide reports whether a spelling has become a `long` because an index in it has.
func (p *printer) isWide(s *lower.Spelling) bool {
	if len(s.Kids) == 0 {
		return p.wide[s.Expr.Var]
	}
	operands := s.Kids
	if s.Expr.Op.IsShift() {
		operands = operands[:1]
	}
	isCast := s.Precedence == csyntax.PrecUnary && p.text[s.Start] == '('
	isCall := s.Precedence == csyntax.PrecPostfix && s.Expr != s.Kids[0].Expr
	return !isCast && !isCall && s.Expr.Type == ir.IntType && slices.ContainsFunc(operands, p.isWide)
}

// keepsMeaning reports whether a spelling has its value although some indices are wider than they were.
func (p *printer) keepsMeaning(s *lower.Spelling) bool {
	for v := range p.wide {
		// Of a size_t expression that holds a `long`, the type now depends on its other operands.
		if !widenable(ir.Stmt{Src: s.Expr}, v) || s.Number == csyntax.ULong && len(s.Kids) > 0 && p.isWide(s) {
			return false
		}
	}
	return true
}

// fitsAsWritten reports whether each operator of a spelling has a result that its C type holds.
func (p *printer) fitsAsWritten(s *lower.Spelling) bool {
	return (!isArithmetic(s.Expr) || p.env.Of(s.Expr).Fits(s.Number)) &&
		!slices.ContainsFunc(s.Kids, func(kid *lower.Spelling) bool { return !p.fitsAsWritten(kid) })
}

// cannotOverflow reports whether all the arithmetic of some nodes fits an `int`.
func (p *printer) cannotOverflow(nodes []*ir.Node) bool {
	return !slices.ContainsFunc(nodes, func(n *ir.Node) bool {
		return n.Any(func(e *ir.Expr) bool { return isArithmetic(e) && !p.env.Of(e).Fits(csyntax.Int) })
	})
}

// nearby is how far a bound may lie from a named constant and still be written in terms of it.
const nearby = 64

// constant returns a literal. In a loop's header it prefers the nearest named constant: `N - 1` rather than `63`.
func (p *printer) constant(e *ir.Expr) term {
	if !p.inHeader || e.Type != ir.IntType {
		return p.term(csyntax.Literal(e), e)
	}
	var nearest *lower.Spelling
	away := func(v int64) int64 { return max(v-e.Int(), e.Int()-v) }
	least := min(away(0)-1, nearby)
	for _, s := range p.constants {
		v, isSum := s.Expr.Int(), s.Precedence == csyntax.PrecSum && len(s.Kids) == 2 && s.Kids[1].Whole
		if v == int64(int32(v)) && e.Int() == int64(int32(e.Bits)) && away(v) <= least && !s.Number.IsUnsigned() &&
			(away(v) == 0 || !isSum) {
			nearest, least = s, away(v)-1
		}
	}
	isWord := func(t csyntax.Token) bool { return t.Kind == csyntax.Word }
	if nearest == nil || !slices.ContainsFunc(p.file.TokensIn(nearest.Start, nearest.End), isWord) {
		return p.term(csyntax.Literal(e), e)
	}
	named := textOf(nearest, p.file.TextOf(nearest.Span))
	if by := e.Int() - nearest.Expr.Int(); by < 0 {
		named = csyntax.Binary(named, "-", csyntax.Integer(-by))
	} else if by > 0 {
		named = csyntax.Binary(named, "+", csyntax.Integer(by))
	}
	return p.term(named, e)
}
