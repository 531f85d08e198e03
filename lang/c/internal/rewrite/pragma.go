package rewrite

import (
	"slices"
	"strings"

	"transcheck/ir"
	"transcheck/lang/c/internal/lower"
	"transcheck/lang/c/internal/tree"
)

// This file refuses to change what a pragma speaks of, whether that is a directive or a `_Pragma`. The exception is
// the body of a loop that `omp parallel for` shares out, which may change as long as the clauses stay right.

type pragma struct {
	tree.Span
	target    tree.Span // the next statement
	coversAll bool      // OpenMP's and OpenACC's describe all of the target; others only its outer loop
	needs     []string  // the names in its clauses, of whose use there the graph knows nothing

	// These are set if the graph has the pragma as a mark.
	loop     *lower.Part
	body     tree.Span // of the innermost loop that it shares out
	namesAll bool      // see [tree.ParallelFor]
}

func (f *function) findPragmas() (found []pragma) {
	var all []*lower.Part
	for _, p := range f.file.Pragmas {
		family, _, _ := strings.Cut(strings.TrimSpace(p.Text), " ")
		if !f.old.Body.Holds(p.Start) || family == "scop" || family == "endscop" {
			continue
		}
		if all == nil {
			all = lower.Flatten(f.old.Body.Kids...)
		}
		// A macro may make both the pragma and the statement.
		made := pragma{Span: p.Span, coversAll: p.IsParallel()}
		if i := slices.IndexFunc(all, func(part *lower.Part) bool { return part.Start >= p.Start }); i >= 0 {
			made.target = all[i].Span
			if known := f.file.ParallelFor(p); known != nil && all[i].Kind == tree.For && f.old.Graph.Nodes[all[i].Test].Parallel != nil {
				made.loop, made.namesAll = all[i], known.NamesAll
				made.body = lower.SharedOut(all[i], known.Loops)[known.Loops-1].Kids[0].Span
			}
		}
		if made.coversAll {
			read, listed := p.Operands()
			inTarget := f.file.WordsIn(made.target)
			made.needs = append(read, slices.DeleteFunc(listed, func(name string) bool { return slices.Contains(inTarget, name) })...)
		}
		found = append(found, made)
	}
	return found
}

// checkPragmas refuses to change a statement to which a pragma applies, or to restructure statements among which one
// lies.
func (f *function) checkPragmas(changed tree.Span, restructured bool) {
	for _, p := range f.pragmas {
		if p.body.Holds(changed.Start) && changed.End <= p.body.End {
			continue
		}
		touched := p.target.Start < changed.End && changed.Start < p.target.End
		if touched && p.coversAll || restructured && (changed.Holds(p.target.Start) || changed.Holds(p.Start)) {
			f.refuse(p.Start, "this pragma may not hold of the rewritten code")
		}
		for _, name := range p.needs {
			if slices.Contains(f.file.WordsIn(changed), name) || f.file.Hides(changed, name) {
				f.refuse(p.Start, "this pragma uses %s, which the rewritten code names", name)
			}
		}
	}
}

// checkSharing refuses the changes beneath a parallel loop that are right only if its iterations run in order, or that
// would need other clauses.
func (f *function) checkSharing(p pragma) {
	head := f.old.Graph.Nodes[p.loop.Test]
	olds := f.old.Graph.Nodes[p.loop.First:p.loop.End]
	for n := range f.now.All() {
		if origin := f.origin(n); f.differs(n) && p.loop.First <= origin.ID && origin.ID < p.loop.End {
			f.try([]*ir.Node{origin}, func() { f.checkShared(p, n, olds) })
		}
	}
	now := f.now.Nodes[head.ID]
	for _, c := range head.Parallel.Clauses {
		isNewlyLive := func(slot int) bool {
			return !now.Removed && now.Succ[slot] != nil && f.live.Before(c.Var, now.Succ[slot]) && !f.oldLive.Before(c.Var, head.Succ[slot])
		}
		if isNewlyLive(0) && c.Role != ir.Reduce || isNewlyLive(1) && !head.Parallel.Has(c.Var, ir.Last) {
			f.try(f.originsMentioning([]*ir.Var{c.Var}), func() {
				f.refuse(p.Start, "the rewrite needs a value of %s that this pragma does not pass on", c.Var.ShownName())
			})
		}
	}
}

// checkShared takes a changed node beneath a parallel loop, which had some old nodes.
func (f *function) checkShared(p pragma, n *ir.Node, olds []*ir.Node) {
	mark := f.old.Graph.Nodes[p.loop.Test].Parallel
	for _, v := range variables(n) {
		isChanged, isKnown := changes([]*ir.Node{n}, v), anyMentions(olds, v)
		switch {
		case f.isNew(v) && !slices.Contains(f.sharedVars, v) && f.isDeclaredWithin(v, p.body):
		case isChanged && v.Type.IsScalar() && !mark.Names(v) && !changes(olds, v):
			f.refuseAt(n, "all threads of the parallel loop at line %d would write %s", olds[0].Line, f.name(v))
		case !isKnown && (p.namesAll || slices.Contains(p.needs, f.name(v))):
			f.refuseAt(n, "the pragma of the parallel loop at line %d would have to share %s", olds[0].Line, f.name(v))
		case mark.Has(v, ir.Reduce) && (occurrences(n, v) != occurrences(f.origin(n), v) || isChanged != changes([]*ir.Node{f.origin(n)}, v)):
			f.refuseAt(n, "the rewrite changes how %s is updated, which a pragma reduces", f.name(v))
		}
	}
}

// isDeclaredWithin reports whether a variable that a rule made is local to a region that lies in a span.
func (f *function) isDeclaredWithin(v *ir.Var, span tree.Span) bool {
	return slices.ContainsFunc(f.regions, func(r *region) bool { return span.Holds(r.span().Start) && anyMentions(r.nodes, v) })
}

func occurrences(n *ir.Node, v *ir.Var) (count int) {
	n.Walk(func(e *ir.Expr) {
		if e.Op == ir.OpVar && e.Var == v {
			count++
		}
	})
	return count
}
