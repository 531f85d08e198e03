package rewrite

import (
	"slices"

	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/lang/c/internal/lower"
	"transcheck/lang/c/internal/tree"
)

// This file refuses new text in which a macro has been written out, since the file would no longer follow its
// definition. A macro with a constant value is a variable of the graph, so it cannot be. Any other is lost when a
// statement that calls it has to be printed from its node.

func isNamedConstant(v *ir.Var) bool { return v != nil && v.Global != nil && v.Global.Named }

// macroCalls returns the names of the macros that are called from start up to end, but for those in the arguments of
// one that stands for a constant.
func macroCalls(file *tree.File, start, end int, known []*lower.Spelling) (calls []csyntax.Token) {
	for _, token := range file.TokensIn(start, end) {
		if token.Kind != csyntax.Word || !file.IsMacro(file.Text(token.Start, token.End)) {
			continue
		}
		if !slices.ContainsFunc(known, func(s *lower.Spelling) bool { return s.Whole && s.Holds(token.Start) && isConstant(s.Expr) }) {
			calls = append(calls, token)
		}
	}
	return calls
}

// isConstant reports whether e is a literal, a named constant or a string, perhaps converted.
func isConstant(e *ir.Expr) bool {
	e = withoutConversions(e)
	if e.Op == ir.OpAddr && e.Args[0].Root() != nil {
		global := e.Args[0].Root().Global
		return global != nil && isString(global)
	}
	return e.Op == ir.OpConst || isNamedConstant(e.Var)
}

func isString(g *ir.Global) bool {
	_, is := g.Text()
	return is
}

func (f *function) refuseMacro(n *ir.Node, call csyntax.Token) {
	name := f.file.Text(call.Start, call.End)
	panic(refusal{err: f.errorAt(call.Start, "the rewrite would need the macro %s written out", name), offset: call.Start, node: n})
}

// checkText is for a deferred call. It checks the macros in a node's text, unless a refusal has left that empty.
func (p *printer) checkText(n *ir.Node, text *string) {
	if *text != "" {
		p.checkMacros(n, *text)
	}
}

// checkMacros refuses the text of a new node if it lacks a macro call that its origin has. The call may be missing
// if the node now takes its value from a variable.
func (p *printer) checkMacros(n *ir.Node, text string) {
	old := p.origin(n)
	site := p.old.Sites[old.ID]
	if site.Part == nil || n.Kind != old.Kind || isForPart(n) || isForPart(old) ||
		p.inserted(n) && n.Dst != nil && p.isNew(n.Dst.Var) {
		return
	}
	span := site.Part.Span
	if site.Own != nil {
		span = site.Own.Span
	} else if site.Part.Head.End > 0 && site.Part.Kind != tree.Declarator {
		span = site.Part.Head
	}
	if site.Part.Kind == tree.Declarator && site.Part.Head.Whole {
		span.Start = site.Part.Head.End
	}
	p.checkMacrosIn(span, n, text)
}

// checkMacrosIn checks the text that is to replace a span of a node's old text.
func (p *printer) checkMacrosIn(span tree.Span, n *ir.Node, text string) {
	needed := map[string]int{}
	for _, call := range macroCalls(p.file, span.Start, span.End, p.old.Sites[n.Origin].Known) {
		if p.isComputedElsewhere(call, n) {
			continue
		}
		name := p.file.Text(call.Start, call.End)
		needed[name]++
		if len(linesWith(text, name)) < needed[name] {
			p.refuseMacro(n, call)
		}
	}
}

// isComputedElsewhere reports whether a macro call in the statement that n comes from is the work of another node:
// it always was, or it lies in an expression that is now assigned to a variable that n reads.
func (f *function) isComputedElsewhere(call csyntax.Token, n *ir.Node) bool {
	old := f.origin(n)
	site := f.old.Sites[old.ID]
	around := slices.DeleteFunc(slices.Clone(site.Known), func(s *lower.Spelling) bool { return !s.Whole || !s.Holds(call.Start) })
	if len(around) > 0 && site.Own == nil && !old.Any(func(part *ir.Expr) bool { return part == around[0].Expr }) {
		return true
	}
	return slices.ContainsFunc(f.now.Nodes, func(other *ir.Node) bool {
		return !other.Removed && other != n && other.Kind == ir.Assign && other.Dst.Var != nil &&
			mentions(n.Stmt, other.Dst.Var) &&
			slices.ContainsFunc(around, func(s *lower.Spelling) bool { return s.Expr.Equal(other.Src) })
	})
}

// checkRegionMacros refuses the text of a region if it lacks a macro that the header of a remaining loop called, or
// one that stands for nothing today, as a disabled trace does, between statements that remain.
func (w *writer) checkRegionMacros(text string) {
	remains := map[int32]bool{}
	for _, n := range w.region.nodes {
		remains[n.Origin] = remains[n.Origin] || n.Kind != ir.Skip
	}
	for _, p := range w.region.all() {
		var calls []csyntax.Token
		switch {
		case p.Kind == tree.For && w.old.Graph.Nodes[p.Test].Form == ir.ForTest && w.region.tests[p.Test]:
			for _, s := range w.old.Sites[p.Test].Known {
				if s.Whole && s.Start >= p.Expr.Start && s.End <= p.Expr.End && w.headersStillRead(s.Expr) {
					calls = append(calls, macroCalls(w.file, s.Start, s.End, w.old.Sites[p.Test].Known)...)
				}
			}
		case p.Kind == tree.Eval && p.First == p.End && p.Whole && (remains[p.First-1] || remains[p.First]):
			calls = macroCalls(w.file, p.Start, p.Span.End, nil)
		}
		for _, call := range calls {
			if linesWith(text, w.file.Text(call.Start, call.End)) == nil {
				w.refuseMacro(nil, call)
			}
		}
	}
}

// headersStillRead reports whether a loop header of the region names a variable of e other than an index.
func (w *writer) headersStillRead(e *ir.Expr) bool {
	return slices.ContainsFunc(w.region.nodes, func(n *ir.Node) bool {
		return isForPart(n) && e.Any(func(part *ir.Expr) bool {
			return part.Var != nil && !w.indices[part.Var] && mentions(n.Stmt, part.Var)
		})
	})
}
