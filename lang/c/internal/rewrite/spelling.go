package rewrite

import (
	"slices"

	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/lang/c/internal/lower"
)

// This file finds how the old text spells an expression, and whether that spelling is safe in a new place.

// spellingsOf returns the spellings of some old nodes, by their expression. Literals are left out.
func (f *function) spellingsOf(olds []*ir.Node) map[string]*lower.Spelling {
	spellings := map[string]*lower.Spelling{}
	for _, old := range olds {
		for _, s := range slices.Backward(f.old.Sites[old.ID].Known) {
			if !s.Whole || s.Expr.Op == ir.OpConst || !s.Expr.Op.IsValue() {
				continue
			}
			if key := s.Expr.String(); spellings[key] == nil || onlyWraps(spellings[key], s) {
				spellings[key] = s
			}
		}
	}
	return spellings
}

// onlyWraps reports whether outer is inner in parentheses, or under a cast that keeps its value.
func onlyWraps(outer, inner *lower.Spelling) bool {
	return len(outer.Kids) == 1 && outer.Kids[0] == inner && outer.Expr == inner.Expr
}

func isParenthesised(outer, inner *lower.Spelling) bool {
	return onlyWraps(outer, inner) && outer.Number == inner.Number && outer.Precedence == csyntax.PrecPostfix
}

// isMacroCall reports whether a spelling is a call of a macro that makes some of its operands.
func (f *function) isMacroCall(s *lower.Spelling) bool {
	return f.file.IsMacro(f.wordAt(s.Start)) && slices.ContainsFunc(s.Kids, func(kid *lower.Spelling) bool { return !kid.Whole })
}

// findSpelling returns e as the original, the region or else the function spells it, if that is safe here.
func (p *printer) findSpelling(e *ir.Expr) (term, bool) {
	var found *lower.Spelling
	for _, s := range slices.Backward(p.old.Sites[p.original.ID].Known) {
		if s.Whole && s.Expr.Equal(e) && (found == nil || onlyWraps(found, s)) &&
			(e.Op != ir.OpConst || s.Expr == e || e.Type.IsFloat()) {
			found = s
		}
	}
	computed := found != nil && p.runsAsBefore && computesItself(p.original.Stmt, found.Expr)
	if found == nil && e.Op != ir.OpConst {
		found = p.spellingElsewhere(e)
	}
	if found == nil || !found.Expr.Equal(e) {
		return term{}, false
	}
	if !p.keepsMeaning(found) || !computed && !slices.Contains(p.evaluated, found.Expr) && !p.fitsAsWritten(found) {
		if p.isMacroCall(found) {
			p.refuseMacro(p.node, csyntax.TokenAt(p.text, found.Start))
		}
		return term{}, false
	}
	return p.written(found, p.file.TextOf(found.Span), e), true
}

// computesItself reports whether s always evaluates the very tree e. An equal one may have wider bounds.
func computesItself(s ir.Stmt, e *ir.Expr) (does bool) {
	effects.EachComputed(s, func(part *ir.Expr) { does = does || part == e })
	return does
}

func (p *printer) spellingElsewhere(e *ir.Expr) *lower.Spelling {
	if s := p.spellings[e.String()]; s != nil || e.Op == ir.OpVar {
		return s
	}
	return p.spellingInFunction(e)
}

// spellingInFunction returns some spelling of e, or nil.
func (f *function) spellingInFunction(e *ir.Expr) *lower.Spelling {
	if f.allSpellings == nil {
		f.allSpellings = f.spellingsOf(f.old.Graph.Nodes)
	}
	if s := f.allSpellings[e.String()]; s != nil && s.Expr.Equal(e) {
		return s
	}
	return nil
}

// written returns text, which is e in the form of the spelling s, as a term.
func (p *printer) written(s *lower.Spelling, text string, e *ir.Expr) term {
	made := textOf(s, text)
	if e.Type.Kind == ir.Int && p.isWide(s) {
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
	return !isCast && !isCall && s.Number != 0 && s.Expr.Type.Kind == ir.Int && slices.ContainsFunc(operands, p.isWide)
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
