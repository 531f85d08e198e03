package rewrite

import (
	"cmp"
	"slices"

	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/ir/diff"
	"transcheck/ir/effects"
	"transcheck/ir/liveness"
	"transcheck/lang"
	"transcheck/lang/c/internal/lower"
	"transcheck/lang/c/internal/tree"
	"transcheck/loopnest"
)

// An edit replaces a stretch of the file.
type edit struct {
	start, end int
	text       string
}

// Text returns the file with the changes that turned its program into after. A function that no change names may rest
// on any assumption.
func Text(unit *lower.Unit, after *ir.Program, changes []lang.Change) (text []byte, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *ir.Error:
			text, err = nil, cause
		default:
			panic(cause)
		}
	}()
	assumed := map[string]ir.Assumptions{}
	for _, change := range changes {
		assumed[change.Func.Name] |= change.Assumes
	}
	var edits []edit
	for i, old := range unit.Funcs {
		if f := newFunction(unit, old, after.Funcs[i]); f != nil {
			if assumes, named := assumed[f.now.Name]; named {
				f.assumes = assumes
			}
			edits = append(edits, f.edits()...)
		}
	}
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	source, at := unit.File.Source.Text, 0
	for _, e := range edits {
		text = append(text, source[at:max(at, e.start)]...)
		text = append(text, e.text...)
		at = e.end
	}
	return append(text, source[at:]...), nil
}

// A function is the state of rewriting one function.
type function struct {
	old     *lower.Func
	unit    *lower.Unit
	file    *tree.File
	now     *ir.Func       // the rewritten graph
	assumes ir.Assumptions // what the changes to it rest on
	style

	// Facts about the two graphs.
	diff          *diff.Diff
	reached       []bool // by ID in now
	live, oldLive *liveness.Analysis
	indices       map[*ir.Var]bool // the indices of the old `for` loops
	affected      map[*ir.Var]bool // the variables that a changed statement mentions, or mentioned
	oldLoops      *loopnest.Forest
	oldCounted    loopnest.Recogniser
	pragmas       []pragma

	// The plan, which region.go and scope.go make.
	regions    []*region     // in source order, and disjoint
	owner      []*region     // by old ID; nil for a node outside the regions
	patches    []*ir.Node    // the changed nodes outside the regions
	zeroed     []*lower.Part // the declarators that gain ` = 0`
	sharedVars []*ir.Var     // the new variables that the top of the body declares

	// What printing has found out about the variables that rules made.
	names    map[*ir.Var]string
	taken    map[string]bool  // the fresh names that have been given out
	long     map[*ir.Var]bool // an `int` cannot hold its values
	assigned map[*ir.Var]assignedRange
	counters map[*ir.Var]bool // it is the index of a `for`, so it may hold any value of its type
	outdated bool             // long, assigned or counters has grown, so the text must be made again
}

// newFunction returns nil if nothing has changed.
func newFunction(unit *lower.Unit, old *lower.Func, now *ir.Func) *function {
	d := diff.ByID(old.Graph, now, diff.All)
	if len(d.Changed(old.Graph))+len(d.Changed(now)) == 0 {
		return nil
	}
	f := &function{
		old: old, unit: unit, file: unit.File, now: now, diff: d, assumes: ir.AllAssumptions,
		indices: map[*ir.Var]bool{}, affected: map[*ir.Var]bool{},
		names: map[*ir.Var]string{}, taken: map[string]bool{}, long: map[*ir.Var]bool{},
		assigned: map[*ir.Var]assignedRange{}, counters: map[*ir.Var]bool{},
	}
	f.style = styleOf(f.file, old.Body)
	f.pragmas = f.findPragmas()
	f.reached = now.Reachable()
	f.oldLoops = loopnest.New(old.Graph)
	f.oldCounted = loopnest.Recogniser{Func: old.Graph, Forest: f.oldLoops, Addressed: effects.AliasesIn(old.Graph)}
	f.live, f.oldLive = liveness.New(now, takesAddress), liveness.New(old.Graph, takesAddress)
	for n := range old.Graph.All() {
		if n.Form == ir.ForInit {
			f.indices[n.Dst.Var] = true
		}
	}
	for _, n := range now.Nodes {
		if f.differs(n) {
			for _, v := range variables(n, f.origin(n)) {
				f.affected[v] = true
			}
		}
	}
	return f
}

func (f *function) inserted(n *ir.Node) bool { return int(n.ID) >= len(f.old.Graph.Nodes) }

// origin returns the old node that n is, is a copy of, or was made for.
func (f *function) origin(n *ir.Node) *ir.Node { return f.old.Graph.Nodes[n.Origin] }

// differs reports whether n was inserted or removed, or has another statement than its origin.
func (f *function) differs(n *ir.Node) bool {
	return f.diff.Twin(n) == nil && (!n.Removed || !f.inserted(n))
}

func (f *function) refuse(offset int, format string, args ...any) {
	panic(f.file.Source.Errorf(ir.Pos(offset+1), format, args...))
}

func (f *function) refuseAt(n *ir.Node, format string, args ...any) {
	f.refuse(int(n.Pos)-1, format, args...)
}

// edits plans and prints the function, again and again until printing revises nothing.
func (f *function) edits() []edit {
	f.checkTypeNames()
	f.findRegions()
	for {
		f.outdated = false
		edits, outer := f.write()
		switch {
		case outer != nil:
			f.growRegions(append(f.regionRanges(), *outer))
		case !f.outdated:
			return edits
		}
	}
}

// write returns the edits, or else a range of statements that must first become a region.
func (f *function) write() ([]edit, *stmtRange) {
	var edits []edit
	f.sharedVars = f.sharedVariables()
	for _, r := range f.regions {
		made, guarded := f.writeRegion(r)
		if whole := f.wholeBody(); guarded && r.stmtRange != whole && !f.oldTextStillWorks(r) {
			return nil, &whole
		}
		if guarded && !r.keepsOld {
			r.keepsOld = true
			f.outdated = true // its old text may name what an earlier region declares
		}
		edits = append(edits, made)
	}
	for _, n := range f.patches {
		own := f.old.Sites[n.ID].Own
		f.checkPragmas(own.Span, false)
		f.checkPatchNames(n)
		p := f.newPrinter(nil)
		text := p.inPlace(n)
		if len(p.overflows) > 0 && !f.outdated {
			part := f.rangeOf(f.old.Sites[n.ID].Part)
			return nil, &part
		}
		edits = append(edits, edit{own.Start, own.End, text + f.missingInlineComments(own.Span, text)})
	}
	for _, p := range f.zeroed {
		edits = append(edits, edit{p.Span.End, p.Span.End, " = 0"})
	}
	return append(edits, f.topDeclarations()...), nil
}

// isNew reports whether a rule made v.
func (f *function) isNew(v *ir.Var) bool { return int(v.ID) >= len(f.old.Vars) }

// inC returns the C variable that v models, or the zero value if a rule made v.
func (f *function) inC(v *ir.Var) lower.Variable {
	if f.isNew(v) {
		return lower.Variable{}
	}
	return f.old.Vars[v.ID]
}

// name returns the name of v in C.
func (f *function) name(v *ir.Var) string {
	if name := f.inC(v).Name; name != "" {
		return name
	}
	if f.names[v] == "" {
		f.names[v] = f.freshName(v.Name)
	}
	return f.names[v]
}

func (f *function) freshName(want string) string {
	name := csyntax.FreshName(want, func(name string) bool { return f.taken[name] || f.file.Taken(name, f.old.Tree) })
	f.taken[name] = true
	return name
}

// number returns the C type of v or of its elements.
func (f *function) number(v *ir.Var) csyntax.Number {
	switch t := v.Type.Element(); {
	case !f.isNew(v):
		return f.old.Vars[v.ID].Number
	case t.Kind == ir.Pointer || v.Type.Kind == ir.Array:
		f.refuse(f.old.Body.Start, "the rewrite adds %s, a %s, and only a number can be added to C", v.Name, v.Type)
	case t.Kind == ir.Int && !f.long[v]:
		return csyntax.Int
	}
	return csyntax.NumberOf(v.Type)
}
