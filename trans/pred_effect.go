package trans

import (
	"transcheck/ctl"
	"transcheck/ir"
	"transcheck/ir/effects"
)

// The predicates that ask what a node does. Package effects answers; this file adds where in the index to look.

var (
	aVar     = []ir.MetaKind{ir.MetaVar}
	anExpr   = []ir.MetaKind{ir.MetaExpr}
	twoExprs = []ir.MetaKind{ir.MetaExpr, ir.MetaExpr}
	aNode    = []ir.MetaKind{ir.MetaNode}
)

var effectPredicates = predicateTable{
	"def": {
		params: aVar, overlap: comparesNames, labelOnly: true, support: mentionSupport(targets),
		holds: func(q question) bool { return effects.Def(q.at.Stmt) == q.variable(0) },
		bind: func(q question) {
			if v := effects.Def(q.at.Stmt); v != nil {
				q.offer(v.Ref)
			}
		},
	},
	"may_def": {
		params: aVar, overlap: seesWrites, labelOnly: true, support: accessSupport(targets), bind: offerAccessed(targets),
		holds: mayDef,
	},
	"use": {
		params: aVar, overlap: seesReads, labelOnly: true, support: accessSupport(operands), bind: offerAccessed(operands),
		holds: func(q question) bool {
			if q.actsAsArray(0) {
				return q.index.aliases().UsesElements(q.at.Stmt, q.variable(0))
			}
			return q.index.aliases().Uses(q.at.Stmt, q.variable(0))
		},
	},
	"takes_address": {
		params: aVar, overlap: seesAddresses, labelOnly: true, bind: offerAccessed(operands),
		holds: func(q question) bool { return effects.TakesAddress(q.at.Stmt, q.variable(0)) },
		support: func(q question, buf []ctl.List) ([]ctl.List, bool) {
			if v := q.variable(0); v != nil && !q.index.aliases().Addressed(v) {
				return buf, true
			}
			return mentionSupport(operands)(q, buf)
		},
	},
	"call":   ofKind(ir.Call),
	"loads":  indirectly((*effects.Aliases).Loads),
	"stores": indirectly((*effects.Aliases).Stores),
	"trans": {
		params: anExpr, overlap: rulesOutWrites, labelOnly: true, usual: true, support: transSupport,
		holds: func(q question) bool {
			if q.actsAsArray(0) {
				return !mayDef(q)
			}
			e := q.expr(0)
			return e != nil && q.index.aliases().Transparent(q.at.Stmt, q.accessesOf(e))
		},
	},
	"computes": {
		params: anExpr, labelOnly: true,
		support: func(q question, buf []ctl.List) ([]ctl.List, bool) {
			return patternSupport(ir.Stmt{Src: q.atom.terms[0]})(q, buf)
		},
		holds: func(q question) (found bool) {
			if q.atom.terms[0].Op == ir.OpVar && q.expr(0) != nil {
				if computes, known := q.computesInLarge(q.at.Stmt, q.expr(0)); known {
					return computes
				}
			}
			effects.EachComputed(q.at.Stmt, func(e *ir.Expr) { found = found || q.fits(0, e) })
			return found
		},
		bind: func(q question) { effects.EachComputed(q.at.Stmt, func(e *ir.Expr) { q.offer(e) }) },
	},
}

func ofKind(kind ir.StmtKind) *predicate {
	return &predicate{
		labelOnly: true,
		holds:     func(q question) bool { return q.at.Kind == kind },
		support: func(q question, buf []ctl.List) ([]ctl.List, bool) {
			return append(buf, q.index.nodesOfKind(kind)), true
		},
	}
}

func indirectly(test func(*effects.Aliases, ir.Stmt) bool) *predicate {
	return &predicate{
		labelOnly: true,
		holds:     func(q question) bool { return test(q.index.aliases(), q.at.Stmt) },
		support: func(q question, buf []ctl.List) ([]ctl.List, bool) {
			return append(buf, q.index.indirectNodes()), q.index.aliases().Plain()
		},
	}
}

func mayDef(q question) bool {
	if q.actsAsArray(0) {
		return q.index.aliases().MayDefElements(q.at.Stmt, q.variable(0))
	}
	return q.index.aliases().MayDef(q.at.Stmt, q.variable(0))
}

// actsAsArray reports whether argument i is a `var` that stands for a pointer which the function uses as an array.
// The predicates then speak of its elements too, as a rule that was written for arrays expects.
func (q question) actsAsArray(i int) bool {
	term := q.atom.terms[i]
	if len(q.fn.Params) == 0 || term.Op != ir.OpVar || term.Var.Meta != ir.MetaVar {
		return false
	}
	v := q.variable(i)
	return v != nil && v.Type.Kind == ir.Pointer && q.index.aliases().ActsAsArray(v)
}
