package rewrite

import (
	"maps"
	"slices"
	"strings"

	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/ir/text"
	"transcheck/lang/c/internal/lower"
	"transcheck/lang/c/internal/tree"
)

// A variable of a graph belongs to its whole function and starts as zero. A variable of C has a scope, and is unset
// each time control enters that. This file uses liveness to declare each variable in the innermost scope that holds
// all its live ranges, and initialises it to zero where that first value may be read.

// inScopeAt reports whether v can be named at an offset. One that a rule made always can, since we declare it.
func (f *function) inScopeAt(v *ir.Var, offset int) bool {
	inC := f.inC(v)
	if f.isNew(v) || v.Global != nil && len(inC.Objects) == 0 || f.implied[v] {
		return true
	}
	return slices.ContainsFunc(inC.Objects, func(o *tree.Object) bool {
		return o.Storage == tree.Param || o.Storage == tree.Static && o.Within == nil ||
			o.Scope.Start < offset && offset < o.Scope.End
	})
}

// isRegister reports whether v, which may be nil, is a scalar that only assignments to its name can change.
func (f *function) isRegister(v *ir.Var) bool {
	return v != nil && v.Global == nil && v.Type.IsScalar() && !f.isAddressed(v)
}

func (f *function) isAddressed(v *ir.Var) bool {
	return f.aliases.Addressed(v) || f.oldAliases.Addressed(v)
}

// movable reports whether the declaration of v may go wherever its uses need it: v is a local scalar without an
// address and of a fixed type, a temporary that holds a structure, or an array that a rule made.
func (f *function) movable(v *ir.Var) bool {
	inC := f.inC(v)
	switch {
	case v.Global != nil || int(v.ID) < len(f.old.Graph.Params) || f.isAddressed(v) || f.implied[v]:
		return false
	case inC.Name == "":
		return v.Type.Kind != ir.Array || f.isNew(v)
	}
	return v.Type.IsScalar() && !inC.Type.Varies() &&
		!slices.ContainsFunc(inC.Objects, func(o *tree.Object) bool { return o.Escapes || o.Why != "" })
}

// variableOf returns the variable that models an object, or nil.
func (f *function) variableOf(o *tree.Object) *ir.Var {
	if o == nil {
		return nil
	}
	return f.old.VarOf[o]
}

// outOfScope returns the ranges to which regions must grow so that no value leaves its variable's scope.
func (f *function) outOfScope() (more []stmtRange) {
	for _, r := range f.regions {
		for _, v := range variables(slices.DeleteFunc(slices.Clone(r.nodes), f.isImplicit)...) {
			switch {
			case !f.movable(v) && f.inC(v).Name == "": // the text that makes it must be reused
			case f.isNew(v) || f.inScopeAt(v, r.span().Start) || r.stmtRange == f.wholeBody():
			case !f.movable(v) && !slices.ContainsFunc(f.inC(v).Objects, r.declares),
				f.movable(v) && f.live.Before(v, r.entry) && !f.unassignedAt(v, r.entry),
				f.movable(v) && f.liveAfter(v, r.nodes) && !f.inScopeAt(v, r.span().End):
				more = append(more, f.enclosing(r.stmtRange, nil))
			}
		}
	}
	return append(more, f.uninitialised()...)
}

func (r *region) declares(o *tree.Object) bool { return r.span().Holds(o.Scope.Start) }

// uninitialised finds the declarations outside regions at which the variable is now live. If the value is the first
// zero, it adds the declarator to f.zeroed. Otherwise the declaration must move, so it returns the enclosing block.
func (f *function) uninitialised() (more []stmtRange) {
	f.zeroed = nil
	for _, p := range lower.Flatten(f.old.Body) {
		v := f.variableOf(p.Object)
		if v == nil || !f.affected[v] || !v.Type.IsScalar() || p.Object.Storage != tree.Local ||
			f.regionAt(p.Start) != nil {
			continue
		}
		switch at := f.successorFor(f.old.Leads(p, false)); {
		case effects.Def(at.Stmt) == v && !at.Src.Mentions(v) && f.isRegister(v): // spares finding all its live range
		case !f.live.Before(v, at):
		case p.Object.Initializer == nil && p.Whole && (f.unassignedAt(v, at) || !f.movable(v)):
			f.zeroed = append(f.zeroed, p)
		case f.movable(v):
			more = append(more, f.rangeOf(p.Parent.Parent))
		}
	}
	return more
}

// regionAt returns the region that holds an offset, or nil.
func (f *function) regionAt(offset int) *region {
	i, found := slices.BinarySearchFunc(f.regions, offset, func(r *region, offset int) int {
		if r.span().Holds(offset) {
			return 0
		}
		return r.span().Start - offset
	})
	if !found {
		return nil
	}
	return f.regions[i]
}

// isLocalTo reports whether no value of v flows into a region or out of it.
func (f *function) isLocalTo(v *ir.Var, r *region) bool {
	return f.movable(v) && !f.live.Before(v, r.entry) && !f.liveAfter(v, r.nodes)
}

// sharedVariables returns the variables that rules made and that no one region can declare.
func (f *function) sharedVariables() []*ir.Var {
	shared := slices.DeleteFunc(variables(f.patches...), func(v *ir.Var) bool { return !f.isNew(v) })
	seen := map[*ir.Var]bool{}
	for _, r := range f.regions {
		for _, v := range variables(r.nodes...) {
			if f.isNew(v) && (!f.isLocalTo(v, r) || seen[v]) && !slices.Contains(shared, v) {
				shared = append(shared, v)
			}
			seen[v] = true
		}
	}
	return shared
}

// topDeclarations declares the shared variables at the start of the body.
func (f *function) topDeclarations() edit {
	var text strings.Builder
	for _, v := range f.sharedVars {
		text.WriteString(f.newline + f.indent(f.column(f.old.Body.Kids[0].Start)))
		text.WriteString(f.completed(f.newDeclaration(v, f.number(v).String()), v, f.now.Entry))
	}
	if f.file.Source.Text[f.old.Body.Start] != '{' {
		f.refuse(f.old.Body.Start, "a macro makes the body of %s", f.old.Tree.Name)
	}
	return edit{f.old.Body.Start + 1, f.old.Body.Start + 1, text.String()}
}

// declareAll decides where a region declares each variable that it must. It returns those that go before all
// else because they outlive the region, and whether the others need braces to keep them in.
func (w *writer) declareAll(stmts []*stmt) (outliving []*ir.Var, braces bool) {
	for _, p := range w.region.parent.Kids[w.region.from:w.region.to] {
		for _, d := range p.Kids {
			if v := w.variableOf(d.Object); v != nil && w.movable(v) && (d.Object.Pinned || w.namedAfter(v)) {
				outliving = append(outliving, v)
			}
		}
	}
	var discarded []*ir.Var // the text names them where the graph does not, as in `(void)x`
	for _, p := range w.region.all() {
		v := w.variableOf(p.Object)
		if v != nil && w.movable(v) && p.Object.Pinned && len(p.Object.Sizes) == 0 && w.hasOwnName(p.Object) {
			discarded = append(discarded, v)
			if !slices.Contains(outliving, v) {
				outliving = append(outliving, v)
			}
		}
	}
	for _, v := range variables(w.region.nodes...) {
		if w.homes[v].region == w.region {
			outliving = append(outliving, v)
		}
		visible := w.inScopeAt(v, w.region.span().Start) && !w.isNew(v) || w.hasHome(v) || slices.Contains(w.sharedVars, v)
		if w.movable(v) && (!visible || w.choices.widened[v]) && !slices.Contains(outliving, v) && w.declare(v, stmts) {
			braces = braces || w.inC(v).Name != "" && !slices.ContainsFunc(w.inC(v).Objects, w.declaresAtTop)
		}
	}
	if !braces && !w.guarded() {
		outliving = slices.DeleteFunc(outliving, func(v *ir.Var) bool {
			return !slices.Contains(discarded, v) && w.declareIn(v, stmts)
		})
	}
	return outliving, braces
}

func (w *writer) declaresAtTop(o *tree.Object) bool {
	return w.region.declares(o) && o.Scope.End >= w.region.span().End+1
}

// namedAfter reports whether the text after the region names v, which the region declares.
func (w *writer) namedAfter(v *ir.Var) bool {
	names := func(n *ir.Node, r *region) bool {
		at := int(n.Pos) - 1
		if r != nil {
			at = r.span().Start
		}
		return at >= w.region.span().End && w.inScopeAt(v, at) && mentions(n.Stmt, v)
	}
	return slices.ContainsFunc(w.now.Nodes, func(n *ir.Node) bool { return !n.Removed && names(n, w.ownerOf(n)) }) ||
		slices.ContainsFunc(w.old.Graph.Nodes, func(old *ir.Node) bool {
			return w.owner[old.ID] != nil && w.owner[old.ID].keepsOld && names(old, w.owner[old.ID])
		})
}

// declare places the declarations of v as deep in a list of statements as its live ranges allow. It reports whether
// one went in the list itself.
func (w *writer) declare(v *ir.Var, stmts []*stmt) bool {
	users := usersIn(stmts)[v]
	if slices.ContainsFunc(users, func(st *stmt) bool { return !w.encloses(st, v) }) {
		return w.declareIn(v, stmts)
	}
	for _, st := range users {
		if st.Kind == text.LineFor && st.Node.Dst.Var == v {
			st.declares = true
		} else {
			w.declare(v, st.body)
			w.declare(v, st.otherwise)
		}
	}
	return false
}

// encloses reports whether each value of v is made and used within one run of a statement's body, or within the
// loop whose index it is.
func (w *writer) encloses(st *stmt, v *ir.Var) bool {
	switch {
	case st.reused != nil || st.Kind == text.LineStmt || st.Kind == text.LineIfGoto || st.Node == nil:
		return false
	case w.live.Before(v, st.Node) || w.liveAfter(v, st.nodes):
		return false
	case st.labelled && (w.isLiveInto(v, st.body) || w.isLiveInto(v, st.otherwise)):
		return false
	case st.Kind == text.LineFor && st.Node.Dst.Var == v:
		return true
	}
	return !anyMentions(st.headerNodes(), v) && !w.live.Before(v, st.test().Succ[0]) && !w.live.Before(v, st.test())
}

// isLiveInto reports whether v is live on some edge that enters a list of statements.
func (w *writer) isLiveInto(v *ir.Var, stmts []*stmt) bool {
	inside := map[*ir.Node]bool{}
	for _, st := range stmts {
		maps.Copy(inside, setOf(st.nodes))
	}
	for n := range inside {
		for from := range w.now.Preds(n) {
			if !inside[from] && w.live.Before(v, n) {
				return true
			}
		}
	}
	return false
}

// declareIn declares v in a list, if anything there needs it.
func (w *writer) declareIn(v *ir.Var, stmts []*stmt) bool {
	users := usersIn(stmts)[v]
	if len(users) == 0 {
		return false
	}
	switch first := users[0]; {
	case slices.ContainsFunc(stmts, func(st *stmt) bool { return st.labelled }):
		stmts[0].declaredBefore = append(stmts[0].declaredBefore, v)
	case first.Kind == text.LineStmt && first.assigns(v) && !effects.Reads(first.Node.Stmt, v):
		first.declares = true
	default:
		first.declaredBefore = append(first.declaredBefore, v)
	}
	return true
}
