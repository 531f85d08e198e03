package lower

import (
	"slices"
	"sort"

	"transcheck/ir"
	"transcheck/lang/c/internal/tree"
)

// This file finds where the lives of local objects start and end (C11 6.2.4). An object lives from the entry into its
// block to the exit, but most need nodes for neither: the declaration can stand for the start, and no pointer is left
// at the end.

// scopes is the blocks of a function and the jumps between them.
type scopes struct {
	blocks   map[*tree.Stmt]*block // of a block or a loop; for a case, the one that holds it
	declared map[*tree.Object]position
	labels   map[string]position
	jumps    []jump
	early    map[*tree.Object]bool
	count    int
}

// A block is a compound statement or a loop.
type block struct {
	parent      *block
	depth       int
	first, last int // the numbers of its statements
	isLoop      bool
	objects     []*tree.Object
	// early holds the objects that are made on entry, since a jump passes their declarations or repeats them.
	early []*tree.Object
	// outlived holds those to which a pointer may be left at the exit.
	outlived []*tree.Object
}

// A position is a statement, by its number in source order.
type position struct {
	block  *block
	number int
}

// A jump leads from a goto to its label, or from a switch to a case.
type jump struct {
	from, to position
	label    string
}

func findScopes(fn *tree.Func) *scopes {
	s := &scopes{
		blocks: map[*tree.Stmt]*block{}, declared: map[*tree.Object]position{}, labels: map[string]position{},
		early: map[*tree.Object]bool{},
	}
	s.visit(fn.Body, nil, position{})
	return s
}

func (s *scopes) visit(stmt *tree.Stmt, in *block, switchAt position) {
	s.count++
	here := position{in, s.count}
	switch stmt.Kind {
	case tree.Block, tree.For, tree.While, tree.Do:
		in = &block{parent: in, first: s.count, isLoop: stmt.Kind != tree.Block}
		if in.parent != nil {
			in.depth = in.parent.depth + 1
		}
		s.blocks[stmt] = in
		defer func() { in.last = s.count }()
	case tree.Switch:
		switchAt = here
	case tree.Case:
		s.blocks[stmt] = in
		s.jumps = append(s.jumps, jump{from: switchAt, to: here})
	case tree.Label:
		s.labels[stmt.Name] = here
	case tree.Goto:
		s.jumps = append(s.jumps, jump{from: here, label: stmt.Name})
	}
	s.declare(stmt.Object, position{in, here.number})
	stmt.Exprs(func(e *tree.Expr) { s.visitExpr(e, in) })
	if stmt.Init != nil {
		s.visit(stmt.Init, in, switchAt)
	}
	for _, kid := range stmt.Body {
		s.visit(kid, in, switchAt)
	}
}

func (s *scopes) visitExpr(e *tree.Expr, in *block) {
	if !e.HasEffects {
		return
	}
	for _, kid := range slices.Concat(e.Extents, e.Kids) {
		s.visitExpr(kid, in)
	}
	if e.Kind == tree.Compound {
		s.declare(e.Object, position{in, s.count})
	}
	if e.Body != nil {
		s.visit(e.Body, in, position{})
	}
}

func (s *scopes) declare(o *tree.Object, at position) {
	if o != nil && o.Storage == tree.Local {
		s.declared[o] = at
		at.block.objects = append(at.block.objects, o)
	}
}

func (b *block) holds(p position) bool { return b.first <= p.number && p.number <= b.last }

// entered returns the blocks that a jump from b to another enters.
func (b *block) entered(to *block) (blocks []*block) {
	for ; !to.holds(position{number: b.first}); to = to.parent {
		blocks = append(blocks, to)
	}
	return blocks
}

// between returns the objects of a block whose declarations a jump may pass, either way; all, if it enters the block.
func (s *scopes) between(b *block, j jump) []*tree.Object {
	if !b.holds(j.from) {
		return b.objects
	}
	from := func(number int) int {
		return sort.Search(len(b.objects), func(i int) bool { return s.declared[b.objects[i]].number >= number })
	}
	return b.objects[from(min(j.from.number, j.to.number)):from(max(j.from.number, j.to.number)+1)]
}

// findLifetimes sets early and outlived.
func (s *scopes) findLifetimes(u *usage) {
	for _, j := range s.jumps {
		if j.label != "" {
			j.to = s.labels[j.label]
		}
		for b := j.to.block; b != nil; b = b.parent {
			inside := b.holds(j.from)
			for _, o := range s.between(b, j) {
				at := s.declared[o].number
				passes := at < j.to.number && (!inside || j.from.number < at)
				repeats := j.to.number <= at && (!inside || at <= j.from.number)
				if (passes && o.Name != "" || repeats && o.Escapes) && !o.Type.Varies() && !s.early[o] {
					s.early[o], b.early = true, append(b.early, o)
				}
			}
			if inside {
				break
			}
		}
	}
	for stmt, b := range s.blocks {
		if stmt.Kind != tree.Case && b.depth > 0 {
			b.outlived = slices.DeleteFunc(slices.Clone(b.objects), func(o *tree.Object) bool { return !u.outlives(o, b.depth) })
		}
	}
}

// startLives makes the objects that some blocks need on entry.
func (r *reader) startLives(blocks ...*block) {
	for _, b := range blocks {
		for _, o := range b.early {
			r.unset(o, true)
		}
	}
	r.flush(tree.Span{})
}

// endLives makes the pointers dangle that lead into the blocks which control leaves on its way to another.
func (r *reader) endLives(to *block) {
	r.pending = pending{}
	for b := r.block; to != nil && !b.holds(position{number: to.first}); b = b.parent {
		for _, o := range b.outlived {
			if r.VarOf[o] != nil && !b.isLoop {
				r.unset(o, true)
			}
		}
	}
	r.flush(tree.Span{})
}

// unset makes an object anew, without a value. For a scalar that is always set before it is read, it adds nothing.
func (r *reader) unset(o *tree.Object, implicit bool) {
	v := r.local(o)
	s := ir.Declaration(v, true)
	if o.Type.IsScalar() && !o.Escapes {
		if r.findings.readUnset == nil {
			r.findings.unsetBy[s.Src] = o
		} else if !r.findings.readUnset[o] {
			return
		}
	}
	v.MayBeUnset = true
	r.steps = append(r.steps, step{Stmt: s, implicit: implicit})
}
