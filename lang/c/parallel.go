package c

import (
	"errors"
	"slices"

	"transcheck/depend"
	"transcheck/ir"
	"transcheck/ir/diff"
	"transcheck/lang"
	"transcheck/loopnest"
)

// The clauses of a pragma depend on the text of its loop: on what that declares, and on the types that it computes in.
// So where loops have been marked as parallel and the program has other changes too, those are written first. That text
// is read back, and each mark is found anew for its loop there.

// writeWithMarks is write for a program in which loops may have been marked.
func (f *file) writeWithMarks(after *ir.Program, changes []lang.Change) ([]byte, error) {
	plain := f.withOldMarks(after)
	isMarking := func(c lang.Change) bool {
		return c.Marks && !c.Node.Removed && c.Node.Parallel != nil && plain.Funcs[c.Func.Index].Nodes[c.Node.ID].Parallel == nil
	}
	others := slices.Clone(changes)
	for i, c := range others {
		if c.Marks {
			others[i].Conditions = nil
		}
	}
	if !slices.ContainsFunc(changes, isMarking) {
		return f.write(plain, others)
	}
	if slices.EqualFunc(f.Of.Funcs, plain.Funcs, new(diff.Comparer).Identical) {
		return f.write(after, changes)
	}
	text, err := f.write(plain, others)
	if err != nil {
		return nil, err
	}
	read, err := read(&ir.Source{Name: f.Of.Source.Name, Text: text}, f.options)
	if err != nil {
		return nil, err
	}
	next := read.(*file)
	marked, moved, refusals := next.carryOver(plain, changes, isMarking)
	if refusals == nil {
		text, err = next.write(marked, moved)
		if refusals, _ = errors.AsType[lang.Refusals](err); refusals == nil {
			return text, err
		}
	}
	for i, r := range refusals { // their places are in a text that the user never sees
		refusals[i].Err = f.Of.Source.Errorf(changes[r.Changes[0]].Node.Pos, "%s", r.Err.Cause)
	}
	return nil, refusals
}

// withOldMarks returns a rewritten program with the marks that the file's own pragmas give, and no others.
func (f *file) withOldMarks(after *ir.Program) *ir.Program {
	plain := new(*after)
	plain.Funcs = slices.Clone(after.Funcs)
	for i, old := range f.Of.Funcs {
		if !old.HasParallel() && !after.Funcs[i].HasParallel() {
			continue
		}
		plain.Funcs[i] = after.Funcs[i].Clone()
		for id, n := range plain.Funcs[i].Nodes {
			n.Parallel = nil
			if id < len(old.Nodes) {
				n.Parallel = old.Nodes[id].Parallel
			}
		}
	}
	return plain
}

// carryOver marks the loops of a file that was written from a program, where some changes have marked that program's.
// It returns the changes as they apply to the file, each in its old place in the list.
func (f *file) carryOver(written *ir.Program, changes []lang.Change, isMarking func(lang.Change) bool) (
	marked *ir.Program, moved []lang.Change, refusals lang.Refusals,
) {
	marked = f.Of.Clone()
	marked.ReordersFloats = written.ReordersFloats
	summaries := depend.Summarize(marked)
	finders := map[*ir.Func]*loopFinder{}
	for i, c := range changes {
		fn := marked.Func(c.Func.Name)
		moved = append(moved, lang.Change{Func: fn})
		if !isMarking(c) {
			continue
		}
		if finders[fn] == nil {
			finders[fn] = newLoopFinder(written.Funcs[c.Func.Index], fn, summaries)
		}
		err := errors.New("its text no longer shows which loop it is")
		if head := finders[fn].headFor(c.Node); head != nil {
			moved[i].Node = head
			head.Parallel, moved[i].Conditions, err = finders[fn].analysis.Mark(head, marked)
		}
		if err != nil {
			cause := f.Of.Source.Errorf(fn.Entry.Pos, "once the other rewrites are written, this loop cannot be parallel: %v", err)
			refusals = append(refusals, lang.Refusal{Func: fn.Name, Err: cause, Changes: []int{i}})
		}
	}
	return marked, moved, refusals
}

// A loopFinder finds the loops of a function in the version that its text reads back as.
type loopFinder struct {
	written, read *loopnest.Forest
	twins         *diff.Diff
	analysis      *depend.Analysis // of the version that was read
}

func newLoopFinder(written, read *ir.Func, summaries *depend.Summaries) *loopFinder {
	forest := loopnest.New(read)
	return &loopFinder{
		written: loopnest.New(written), read: forest, twins: diff.ByText(written, read, diff.All),
		analysis: depend.New(read, forest, summaries, depend.Options{}),
	}
}

// headFor returns the head of the loop in the same place among the others or, if guards have added loops, of one with the
// same depth and a statement in common; or nil. That is a guess, but a wrong one does no harm, since the dependence test
// judges the loop that is found.
func (l *loopFinder) headFor(head *ir.Node) *ir.Node {
	loop := l.written.Loop(l.written.Func.Nodes[head.ID])
	if loop == nil {
		return nil
	}
	if slices.EqualFunc(l.written.Loops, l.read.Loops, func(a, b *loopnest.Loop) bool { return a.Depth == b.Depth }) {
		return l.read.Loops[loop.Index].Head
	}
	for _, n := range loop.Nodes {
		if twin := l.twins.Twin(n); twin != nil {
			if nest := l.read.Innermost(twin).Nest(); len(nest) >= loop.Depth {
				return nest[loop.Depth-1].Head
			}
		}
	}
	return nil
}
