package rewrite

import (
	"runtime"
	"slices"

	"transcheck/ir"
	"transcheck/lang"
)

// This file turns what cannot be written into refusals that name the changes at fault. Within the package a refusal
// is a panic, which unwinds the writing of one region or patch.

// A refusal is the cause, with what is known of the changes behind it.
type refusal struct {
	err     *ir.Error
	offset  int            // of the place
	node    *ir.Node       // the new node that cannot be written, or nil
	assumes ir.Assumptions // what the changes at fault rest on, if it is their guard that cannot be written
	isWorse bool           // it can be written, but the text would only be worse
}

func (f *function) errorAt(offset int, format string, args ...any) *ir.Error {
	return f.file.Source.Errorf(ir.Pos(offset+1), format, args...)
}

func (f *function) refuse(offset int, format string, args ...any) {
	panic(refusal{err: f.errorAt(offset, format, args...), offset: offset})
}

func (f *function) refuseAt(n *ir.Node, format string, args ...any) {
	panic(refusal{err: f.errorAt(int(n.Pos)-1, format, args...), offset: int(n.Pos) - 1, node: n})
}

// try runs write, which concerns some old nodes, and notes its refusal if it has one. A fault in the writer itself is
// a refusal too, so that it costs only these changes.
func (f *function) try(olds []*ir.Node, write func()) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case refusal:
			f.noteRefusal(cause, olds)
		case renaming:
			f.indexNames()
			f.outdated = true
		case runtime.Error:
			f.noteRefusal(refusal{err: f.errorAt(f.old.Body.Start, "internal error in writing C: %v", cause)}, olds)
		default:
			panic(cause)
		}
	}()
	write()
}

// noteRefusal blames the narrowest set of changes that is not empty: those at the refused node, those that need the
// refused guard, those that take apart a statement around the place, all those among olds, or else all those to the
// function.
func (f *function) noteRefusal(r refusal, olds []*ir.Node) {
	touches := func(c lang.Change, old *ir.Node) bool {
		return c.Node != nil && c.Node.Origin == old.ID || slices.Contains(c.Touched, old.ID)
	}
	touchesAny := func(c lang.Change, olds []*ir.Node) bool {
		return slices.ContainsFunc(olds, func(old *ir.Node) bool { return touches(c, old) })
	}
	among := func(c lang.Change) bool { return touchesAny(c, olds) }
	around := f.takenApartAround(r.offset)
	made := lang.Refusal{Func: f.now.Name, Err: r.err, IsWorse: r.isWorse}
	for _, atFault := range []func(lang.Change) bool{
		func(c lang.Change) bool { return r.node != nil && touches(c, f.origin(r.node)) },
		func(c lang.Change) bool { return c.Assumes&r.assumes != 0 && among(c) },
		func(c lang.Change) bool { return c.Assumes&r.assumes != 0 },
		func(c lang.Change) bool { return touchesAny(c, around) },
		among,
		func(lang.Change) bool { return true },
	} {
		for i, c := range f.changes {
			if c.Func.Name == f.now.Name && atFault(c) {
				made.Changes = append(made.Changes, i)
			}
		}
		if made.Changes != nil {
			break
		}
	}
	f.refusals = append(f.refusals, made)
}

// takenApartAround returns the old nodes whose statements hold an offset, and that have been removed, changed in kind, or
// given further nodes. A region must hold each such statement.
func (f *function) takenApartAround(offset int) (olds []*ir.Node) {
	for _, n := range f.now.Nodes {
		part := f.old.Sites[n.Origin].Part
		if part == nil || !part.Holds(offset) || f.inPrelude[n] || f.inserted(n) && n.Removed {
			continue
		}
		if f.inserted(n) || n.Removed || n.Kind != f.origin(n).Kind {
			olds = append(olds, f.origin(n))
		}
	}
	return olds
}
