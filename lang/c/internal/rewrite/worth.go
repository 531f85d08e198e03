package rewrite

import (
	"slices"

	"transcheck/ir"
	"transcheck/lang/c/internal/lower"
	"transcheck/lang/c/internal/tree"
)

// Much of what improves a graph only makes C harder to read, and a C compiler does it anyway. This file tells such a
// rewrite from its edits, before it is made. A rewrite is worth making if it keeps the statements as they were written:
//
//   - it replaces an expression that the text spells by one that is no larger;
//   - it deletes a whole statement, or a branch that is never taken; or
//   - it saves real arithmetic in a new variable.
//
// What the edits do not show is found when the text is made (form.go).

// Worsens reports whether some edits to a copy of one of a file's functions would only make its text worse.
func Worsens(unit *lower.Unit, fn *ir.Func, edits []ir.Edit) bool {
	a := appraiser{unit.Funcs[fn.Index], unit.File}
	return slices.ContainsFunc(edits, func(e ir.Edit) bool { return !a.accepts(e) })
}

// An appraiser judges edits by the text of the function as it was read.
type appraiser struct {
	*lower.Func
	file *tree.File
}

func (a appraiser) accepts(e ir.Edit) bool {
	site := a.Sites[e.Node.Origin]
	switch e.Kind {
	case ir.EditRemove:
		return true
	case ir.EditCutEdge:
		return a.mayFold(e.Node, e.To)
	case ir.EditBeforeLoop:
		return a.areSavings(e.Stmts) && isPlainLoop(site.Part)
	case ir.EditReplace:
		if last := len(e.Stmts) - 1; last >= 0 {
			return a.areSavings(e.Stmts[:last]) && (last == 0 || a.mayPrecede(e.Node)) && a.mayBecome(e.Node, e.Stmts[last])
		}
		return a.mayDelete(e.Node)
	}
	return false
}

// isPlainLoop reports whether p, which may be nil, is a `for` or a `while` whose header can be written anew as it is.
func isPlainLoop(p *lower.Part) bool {
	return p != nil && p.Head.Whole && (p.Canonical || p.Kind == tree.While && p.Kids[0].First == p.First+1)
}

func (a appraiser) isInserted(n *ir.Node) bool { return int(n.ID) >= len(a.Graph.Nodes) }

func (a appraiser) isNew(v *ir.Var) bool {
	return v != nil && v.Global == nil && int(v.ID) >= len(a.Vars)
}

// isTemporary reports whether the reader made a variable, which may be nil, to take an expression apart.
func (a appraiser) isTemporary(v *ir.Var) bool {
	return v != nil && v.Global == nil && int(v.ID) < len(a.Vars) && a.Vars[v.ID].Name == ""
}

func (a appraiser) hasTemporary(e *ir.Expr) bool {
	return e.Any(func(part *ir.Expr) bool { return a.isTemporary(part.Var) })
}

// hasOwnText reports whether the origin of n is a whole statement, declarator or condition, and no macro makes it.
func (a appraiser) hasOwnText(n *ir.Node) bool {
	own := a.Sites[n.Origin].Own
	return own != nil && own.Whole
}

// mayPrecede reports whether a statement can stand just before the text of n.
func (a appraiser) mayPrecede(n *ir.Node) bool {
	p := a.Sites[n.Origin].Part
	return a.hasOwnText(n) && !p.IsLoop() && p.First == n.Origin &&
		(p.Kind != tree.If || p.Parent.Kind != tree.If || p.Index == 0) // not `else if`
}

// mayFold reports whether a test may lose its edge to a node: it is that of an `if`, or of a loop that never runs.
func (a appraiser) mayFold(test, to *ir.Node) bool {
	p := a.Sites[test.Origin].Part
	return a.hasOwnText(test) && (p.Kind == tree.If || isPlainLoop(p) && to == test.Succ[0])
}

func (a appraiser) mayDelete(n *ir.Node) bool {
	site := a.Sites[n.Origin]
	return a.isInserted(n) || site.Implicit || n.Kind == ir.Declare || n.Kind == ir.Skip ||
		a.hasOwnText(n) && (n.Kind == ir.Cond || !site.Part.IsLoop() && site.Part.End-site.Part.First == 1) ||
		n.Kind == ir.Assign && site.Part != nil && site.Part.Kind == tree.Declarator && a.hasOwnText(n)
}

// areSavings reports whether each statement gives a new variable a value that is worth a name.
func (a appraiser) areSavings(stmts []ir.Stmt) bool {
	return !slices.ContainsFunc(stmts, func(s ir.Stmt) bool {
		return s.Kind != ir.Assign || !a.isNew(s.Dst.Var) || s.Src.Mentions(s.Dst.Var) || a.hasTemporary(s.Src) ||
			!isWorthAName(s.Src)
	})
}

// isWorthAName reports whether e is a number that takes more than loads, conversions, tests and a sum or two to find:
// it has a product or a quotient of two values that vary, an operation on floats, or three operators.
func isWorthAName(e *ir.Expr) bool {
	operators, isCostly := 0, false
	e.Walk(func(part *ir.Expr) {
		if len(part.Args) == 0 || part.Op.IsPlace() || part.Op == ir.OpConvert || part.Op == ir.OpAddr || part.Type.Kind == ir.Bool {
			return
		}
		operators++
		isProduct := part.Op == ir.OpMul || part.Op == ir.OpDiv || part.Op == ir.OpRem
		isCostly = isCostly || part.Type.IsFloat() || isProduct && !slices.ContainsFunc(part.Args, isConstant)
	})
	return e.Type.Kind != ir.Bool && e.Op != ir.OpConvert && (isCostly || operators >= 3)
}

// mayBecome reports whether a node may have another statement.
func (a appraiser) mayBecome(n *ir.Node, s ir.Stmt) bool {
	old, site := a.Graph.Nodes[n.Origin], a.Sites[n.Origin]
	switch {
	case s.Equal(n.Stmt):
		return true
	case s.Kind == ir.Skip:
		return a.mayDelete(n)
	case s.Kind != n.Kind || sizeOf(s.Dst)+sizeOf(s.Src) > sizeOf(n.Dst)+sizeOf(n.Src) || site.Implicit:
		return false
	case a.isInserted(n) && a.isNew(n.Dst.Root()):
		return !a.hasTemporary(s.Src)
	case isForPart(old) && a.addsVariable(n, s):
		return false
	case a.mayReplace(old, old.Dst, s.Dst) && a.mayReplace(old, old.Src, s.Src):
		return true
	}
	return a.hasOwnText(n) && !site.Part.IsLoop() && !a.hasTemporary(s.Dst) && !a.hasTemporary(s.Src) &&
		len(macroCalls(a.file, site.Own.Start, site.Own.End, site.Known)) == 0
}

// addsVariable reports whether a new statement for a part of a `for` header names a variable that a rule made, or
// changes the use of the index.
func (a appraiser) addsVariable(n *ir.Node, s ir.Stmt) bool {
	index := n.Dst
	if n.Kind == ir.Cond {
		index = n.Src.Args[0]
	}
	return s.Any(func(e *ir.Expr) bool { return a.isNew(e.Var) }) ||
		index != nil && index.Var != nil && n.Src.Mentions(index.Var) && !s.Src.Mentions(index.Var)
}

// mayReplace reports whether a part of an old node differs from another expression only where the text spells it.
func (a appraiser) mayReplace(old *ir.Node, was, now *ir.Expr) bool {
	switch {
	case was == nil || now == nil || was.Equal(now):
		return was.Equal(now)
	case was.SameHead(now) && len(was.Args) > 0 &&
		slices.EqualFunc(was.Args, now.Args, func(x, y *ir.Expr) bool { return a.mayReplace(old, x, y) }):
		return true
	case was == old.Dst || a.hasTemporary(was) || a.hasTemporary(now) || isForPart(old) && was == old.Src && old.Kind == ir.Cond:
		return false
	}
	site := a.Sites[old.ID]
	if site.Own == nil {
		return site.Part != nil && site.Part.OpenOrder == "" && soleSpelling(was, old, sharingText(a.Func, old), site.Known) != nil
	}
	return slices.ContainsFunc(site.Known, func(s *lower.Spelling) bool {
		return s.Whole && s.Expr.Equal(was) && (len(now.Args) == 0 || len(macroCalls(a.file, s.Start, s.End, site.Known)) == 0)
	})
}
