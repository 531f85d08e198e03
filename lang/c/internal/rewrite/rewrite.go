package rewrite

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"

	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/ir/diff"
	"transcheck/ir/effects"
	"transcheck/ir/liveness"
	"transcheck/lang"
	"transcheck/lang/c/internal/lower"
	"transcheck/lang/c/internal/tree"
	"transcheck/loopnest"
	"transcheck/loopnest/restate"
)

// An edit replaces a stretch of the file.
type edit struct {
	start, end int
	text       string
}

// A placedEdit is an edit with the function and the old nodes that it is for.
type placedEdit struct {
	edit
	in   *function
	olds []*ir.Node
}

// Text returns the file with the changes that turned its program into after. A function that no change names may rest
// on any assumption. parse says whether a text is C. The error is a [lang.Refusals], unless it is parse's own.
func Text(unit *lower.Unit, after *ir.Program, changes []lang.Change, parse func([]byte) error) ([]byte, error) {
	assumed := map[string]ir.Assumptions{}
	for _, change := range changes {
		assumed[change.Func.Name] |= change.Assumes
	}
	helper := sync.OnceValue(func() *helper { return findHelper(unit.File) })
	var edits []placedEdit
	var refusals lang.Refusals
	for i, old := range unit.Funcs {
		if f := newFunction(unit, old, after.Funcs[i], changes); f != nil {
			f.helper = helper
			if assumes, named := assumed[f.now.Name]; named {
				f.assumes = assumes
			}
			f.try(nil, func() { edits = append(edits, f.edits()...) })
			refusals = append(refusals, f.refusals...)
		}
	}
	if definition, needed := helperEdit(edits); needed && refusals == nil {
		edits, refusals = append(edits, definition), definition.in.refusals
	}
	if refusals != nil {
		return nil, refusals
	}
	text := edited(unit.File.Source.Text, inOrder(edits))
	if len(edits) == 0 {
		return text, nil
	}
	final := wrapped(unit.File.Source.Text, text, afterLineUses(unit.File, edits), edits[0].in.style)
	if parse(final) == nil {
		return final, nil
	}
	err := parse(text) // its lines are those of the edits
	if fault, isFault := errors.AsType[*ir.Error](err); isFault {
		return nil, blameUnparsable(unit.File.Source.Text, edits, fault)
	} else if err != nil {
		return nil, err
	}
	return text, nil
}

// inOrder sorts some edits, and returns them.
func inOrder(edits []placedEdit) []placedEdit {
	slices.SortStableFunc(edits, func(a, b placedEdit) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	return edits
}

// edited returns a text with some edits, which are in order.
func edited(source []byte, edits []placedEdit) (text []byte) {
	at := 0
	for _, e := range edits {
		text = append(text, source[at:max(at, e.start)]...)
		text = append(text, e.text...)
		at = max(at, e.end)
		if rest := source[at:]; e.text == "" && (bytes.HasPrefix(rest, []byte("\n")) || bytes.HasPrefix(rest, []byte("\r"))) {
			text = bytes.TrimRight(text, " \t")
		}
	}
	return append(text, source[at:]...)
}

// blameUnparsable refuses the edit that made the line of a fault in the new text, as by naming a local type outside
// its scope. If the line is an old one, it refuses the changes to the function of the last edit before it.
func blameUnparsable(source []byte, edits []placedEdit, fault *ir.Error) lang.Refusals {
	blamed, line, at := edits[0], 1, 0
	for _, e := range edits {
		line += bytes.Count(source[at:max(at, e.start)], []byte{'\n'})
		if line > fault.Line {
			break
		}
		blamed, at = e, max(at, e.end)
		line += strings.Count(e.text, "\n")
		if line < fault.Line {
			blamed.olds = nil
		}
	}
	f := blamed.in
	f.noteRefusal(refusal{err: f.errorAt(blamed.start, "the rewritten C would not compile: %s, in `%s`", fault.Cause,
		strings.TrimSpace(fault.Text))}, blamed.olds)
	return f.refusals
}

// A function is the state of rewriting one function.
type function struct {
	old     *lower.Func
	unit    *lower.Unit
	file    *tree.File
	now     *ir.Func       // the rewritten graph
	assumes ir.Assumptions // what the changes to it rest on
	style
	changes  []lang.Change  // to the whole program
	required map[int32]bool // see requiredNodes
	refusals lang.Refusals

	helper      func() *helper // the file's
	callsHelper bool           // some attempt at a guard has

	// Facts about the two graphs.
	diff                *diff.Diff
	reached             []bool // by ID in now
	live, oldLive       *liveness.Analysis
	indices             map[*ir.Var]bool // the indices of the old `for` loops, and the induction variables of restated ones
	affected            map[*ir.Var]bool // the variables that a changed statement mentions, or mentioned
	aliases, oldAliases *effects.Aliases
	implied             map[*ir.Var]bool // the temporaries that nodes without text assign
	oldLoops            *loopnest.Forest
	definitions         map[*ir.Var][]*ir.Node                   // the new nodes that assign each variable
	newLoops            *loopnest.Forest                         // made on first use
	closedForm          func(*loopnest.Loop) *restate.ClosedForm // of an old loop
	oldExprs            map[ir.Op]map[*ir.Type][]*ir.Expr        // see oldInts
	leaving             map[nodeList][]*ir.Node                  // see liveAfter
	conditional         []lang.Change                            // those of its changes that have conditions
	oldCounted          loopnest.Recogniser
	pragmas             []pragma
	allSpellings        map[string]*lower.Spelling // by their expression; made on first use

	// The plan, which region.go and scope.go make.
	regions    []*region               // in source order, and disjoint
	owner      []*region               // by old ID; nil for a node outside the regions
	patches    []*ir.Node              // the changed nodes outside the regions
	preludes   map[*ir.Node][]*ir.Node // by their hosts; they count only outside the regions
	inPrelude  map[*ir.Node]bool
	zeroed     []*lower.Part    // the declarators that gain ` = 0`
	sharedVars []*ir.Var        // the new variables that the top of the body declares
	homes      map[*ir.Var]home // of the other new variables that no one region can declare

	// The names of the old variables.
	named       map[string][]*tree.Object // by the start of their scopes
	sized       []*tree.Object            // those that a sizeof names
	renamed     map[*ir.Var]string
	renamedUses []csyntax.Token
	isTaken     func(name string) bool // by the old text

	// What printing has found out about the variables that rules made.
	names    map[*ir.Var]string
	types    map[*ir.Var]*tree.Type // of those that are no numbers
	taken    map[string]bool        // the fresh names that have been given out
	suffixes map[string]int         // the last number that was added to each wanted name
	long     map[*ir.Var]bool       // an `int` cannot hold its values
	assigned map[*ir.Var]assignedRange
	counters map[*ir.Var]bool // it is the index of a `for`, so it may hold any value of its type
	saves    map[*ir.Var]bool // see savesOldValues
	outdated bool             // long, assigned or counters has grown, so the text must be made again
}

// newFunction returns nil if nothing has changed.
func newFunction(unit *lower.Unit, old *lower.Func, now *ir.Func, changes []lang.Change) *function {
	d := diff.ByID(old.Graph, now, diff.All)
	if len(d.Changed(old.Graph))+len(d.Changed(now)) == 0 {
		return nil
	}
	f := &function{
		old: old, unit: unit, file: unit.File, now: now, diff: d, assumes: ir.AllAssumptions, changes: changes,
		indices: map[*ir.Var]bool{}, affected: map[*ir.Var]bool{},
		implied: map[*ir.Var]bool{}, renamed: map[*ir.Var]string{}, suffixes: map[string]int{},
		names: map[*ir.Var]string{}, types: map[*ir.Var]*tree.Type{}, taken: map[string]bool{}, long: map[*ir.Var]bool{},
		assigned: map[*ir.Var]assignedRange{}, counters: map[*ir.Var]bool{}, saves: map[*ir.Var]bool{},
	}
	return f
}

// analyse finds the facts about the two graphs.
func (f *function) analyse() {
	old, now := f.old, f.now
	f.style = styleOf(f.file, old.Body)
	f.required = requiredNodes(f.changes, now)
	f.isTaken = f.file.TakenIn(old.Tree)
	f.oldExprs = map[ir.Op]map[*ir.Type][]*ir.Expr{}
	f.leaving = map[nodeList][]*ir.Node{}
	for _, c := range f.changes {
		if len(c.Conditions) > 0 && c.Func.Name == now.Name {
			f.conditional = append(f.conditional, c)
		}
	}
	f.indexNames()
	f.pragmas = f.findPragmas()
	f.reached = now.Reachable()
	f.oldLoops = loopnest.New(old.Graph)
	f.aliases, f.oldAliases = effects.AliasesIn(now), effects.AliasesIn(old.Graph)
	f.oldCounted = loopnest.Recogniser{Func: old.Graph, Forest: f.oldLoops, Addressed: f.oldAliases}
	f.live, f.oldLive = liveness.New(now, takesAddress), liveness.New(old.Graph, takesAddress)
	for n := range old.Graph.All() {
		if n.Form == ir.ForInit {
			f.indices[n.Dst.Var] = true
		}
		if n.Kind == ir.Assign && f.isImplicit(n) {
			f.implied[n.Dst.Var] = true
		}
	}
	f.findRestated()
	f.definitions = map[*ir.Var][]*ir.Node{}
	for n := range now.All() {
		if v := effects.Def(n.Stmt); v != nil {
			f.definitions[v] = append(f.definitions[v], n)
		}
	}
	for _, n := range now.Nodes {
		if f.differs(n) {
			for _, v := range variables(n, f.origin(n)) {
				f.affected[v] = true
			}
		}
	}
}

func (f *function) inserted(n *ir.Node) bool { return int(n.ID) >= len(f.old.Graph.Nodes) }

// origin returns the old node that n is, is a copy of, or was made for.
func (f *function) origin(n *ir.Node) *ir.Node { return f.old.Graph.Nodes[n.Origin] }

// differs reports whether n was inserted or removed, or has another statement than its origin.
func (f *function) differs(n *ir.Node) bool {
	return f.diff.Twin(n) == nil && (!n.Removed || !f.inserted(n))
}

// edits plans and prints the function, again and again until printing revises nothing or refuses.
func (f *function) edits() []placedEdit {
	if f.now.Fixed != "" {
		panic(refusal{err: f.file.Source.Errorf(f.now.Entry.Pos, "%s cannot be rewritten: %s", f.now.Name, f.now.Fixed)})
	}
	f.analyse()
	if heads := f.newlyMarked(); heads != nil {
		return f.pragmaEdits(heads)
	}
	f.checkImplicit()
	f.checkOpenOrders()
	f.checkNewlyNamed()
	if f.refusals != nil {
		return nil
	}
	f.findPreludes()
	f.findRegions()
	for {
		f.outdated = false
		edits, larger := f.write()
		switch {
		case f.refusals != nil:
			return nil
		case larger != nil:
			f.growRegions(append(f.regionRanges(), larger...))
		case !f.outdated:
			f.checkConditionsTested()
			for _, p := range f.pragmas {
				if p.loop != nil {
					f.checkSharing(p)
				}
			}
			return f.withLastEdits(edits)
		}
	}
}

// withLastEdits adds the edits that follow from all the others.
func (f *function) withLastEdits(edits []placedEdit) []placedEdit {
	for _, more := range []func([]placedEdit) []edit{f.unusedEdits, f.renamingEdits} {
		for _, e := range more(edits) {
			edits = append(edits, placedEdit{f.keepLines(e), f, nil})
		}
	}
	return edits
}

// write returns the edits, or else the ranges of statements that must first become regions.
func (f *function) write() (edits []placedEdit, larger []stmtRange) {
	add := func(e edit, olds []*ir.Node) { edits = append(edits, placedEdit{f.keepLines(e), f, olds}) }
	f.sharedVars = f.sharedVariables()
	f.findHomes()
	for _, r := range f.regions {
		f.try(r.oldNodes, func() {
			made, guarded := f.writeRegion(r)
			if whole := f.wholeBody(); guarded && r.stmtRange != whole && !f.oldTextStillWorks(r) {
				larger = append(larger, whole)
			}
			if guarded && !r.keepsOld {
				r.keepsOld = true
				f.outdated = true // its old text may name what an earlier region declares
			}
			add(made, r.oldNodes)
		})
	}
	for _, n := range f.patches {
		olds := []*ir.Node{f.origin(n)}
		f.try(olds, func() {
			made, ok := f.writePatch(n)
			for _, e := range made {
				add(e, olds)
			}
			if !ok && !f.outdated {
				larger = append(larger, f.rangeOf(f.old.Sites[n.Origin].Part))
			}
		})
	}
	for _, p := range f.zeroed {
		add(edit{p.Span.End, p.Span.End, " = 0"}, nil)
	}
	if len(f.sharedVars) > 0 {
		f.try(f.originsMentioning(f.sharedVars), func() { add(f.topDeclarations(), f.originsMentioning(f.sharedVars)) })
	}
	return edits, larger
}

// originsMentioning returns the origins of the new nodes that mention one of some variables.
func (f *function) originsMentioning(vars []*ir.Var) (olds []*ir.Node) {
	for n := range f.now.All() {
		if slices.ContainsFunc(vars, func(v *ir.Var) bool { return mentions(n.Stmt, v) }) {
			olds = append(olds, f.origin(n))
		}
	}
	return olds
}

// isNew reports whether a rule made v, which may be nil.
func (f *function) isNew(v *ir.Var) bool {
	return v != nil && v.Global == nil && int(v.ID) >= len(f.old.Vars)
}

// inC returns the C variable that v models, or the zero value if a rule made v.
func (f *function) inC(v *ir.Var) (inC lower.Variable) {
	if int(v.ID) < len(f.old.Vars) {
		inC = f.old.Vars[v.ID]
	} else {
		inC = f.unit.Globals[v.Global]
	}
	inC.Name = cmp.Or(f.renamed[v], inC.Name)
	return inC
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
	isTaken := func(name string) bool { return f.taken[name] || f.isTaken(name) }
	name := csyntax.FreshName(want, func(name string) bool { return name == want && isTaken(name) })
	for isTaken(name) { // counting goes on from the last time, since there may be thousands
		f.suffixes[want] = max(f.suffixes[want], 2) + 1
		name = want + "_" + strconv.Itoa(f.suffixes[want])
	}
	f.taken[name] = true
	return name
}

// number returns the C type of v, or zero if v is no number.
func (f *function) number(v *ir.Var) csyntax.Number {
	switch {
	case csyntax.NumberOf(v.Type) == 0:
		return 0
	case !f.isNew(v):
		return f.inC(v).Number
	case !f.isInferred(v):
		return csyntax.NumberOf(v.Type)
	case v.Type.Kind == ir.Int && f.savesUnsignedLong(v):
		return csyntax.ULong
	case v.Type.Kind == ir.Int && !f.long[v]:
		return csyntax.Int
	}
	return csyntax.NumberOf(v.Type.Unbounded())
}
