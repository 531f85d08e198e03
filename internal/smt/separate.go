package smt

import (
	"slices"

	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/ir/libc"
)

// An object is separate if no pointer to it is ever stored in memory or given to unknown code, and each variable that
// may point to it can point to nothing else. Its bytes are then kept apart from the heap, like a plain array: the
// solver need not show that other stores miss it, and calls do not change it. The analysis unifies the two sides of
// each assignment (Steensgaard, "Points-to analysis in almost linear time", 1996), over both versions together.

// A partition is a union-find structure. Its members are objects, the IDs of pointer variables, the functions that
// stand for their results, and theHeap. The member nil is in no class.
type partition map[any]any

// theHeap is the target of each pointer that comes from memory or from outside.
const theHeap = "heap"

func (p partition) find(x any) any {
	for p[x] != nil {
		if grandparent := p[p[x]]; grandparent != nil {
			p[x] = grandparent
		}
		x = p[x]
	}
	return x
}

func (p partition) join(x, y any) {
	x, y = p.find(x), p.find(y)
	if x != nil && y != nil && x != y {
		p[x] = y
	}
}

// targetOf returns the member of the partition for where a pointer leads, or nil for a null pointer.
func (f *Frame) targetOf(pointer *ir.Expr) any {
	switch pointer.Op {
	case ir.OpConst:
		return nil
	case ir.OpConvert, ir.OpAdd, ir.OpSub:
		return f.targetOf(pointer.Args[0])
	case ir.OpVar:
		if pointer.Var.Global == nil && f.objectOf(pointer.Var) == nil {
			return f.ID(pointer.Var)
		}
	case ir.OpAddr:
		return f.holderOf(pointer.Args[0])
	}
	return theHeap
}

// holderOf returns the member of the partition for where a place lies.
func (f *Frame) holderOf(place *ir.Expr) any {
	switch root := place.Root(); {
	case root == nil:
		return f.targetOf(effects.Access{Ref: place}.Pointer())
	case root.Global == nil:
		return f.objectOf(root)
	}
	return theHeap
}

// separateAt returns the separate object in the class of a member, or nil.
func (f *Frame) separateAt(member any) *object { return f.separate[f.targets.find(member)] }

func isPointer(e *ir.Expr) bool { return e != nil && e.Type != nil && e.Type.Kind == ir.Pointer }

func (f *Frame) findSeparate(versions [2]Version) {
	f.targets, f.separate = partition{}, map[any]*object{}
	for _, version := range versions {
		for i, v := range version.Func.Params {
			if i < len(f.restricted) && f.restricted[i] != nil {
				f.targets.join(f.targetOf(v.Ref), f.restricted[i])
			} else if isPointer(v.Ref) {
				f.targets.join(f.targetOf(v.Ref), theHeap)
			}
		}
		for _, fn := range version.funcs() {
			for n := range fn.All() {
				f.joinTargets(version, fn, n.Stmt)
			}
		}
	}
	objects := slices.DeleteFunc(slices.Concat(f.restricted, f.locals), func(o *object) bool { return o == nil })
	count := map[any]int{f.targets.find(theHeap): 1}
	for _, o := range objects {
		count[f.targets.find(o)]++
	}
	for _, o := range objects {
		if class := f.targets.find(o); count[class] == 1 {
			owner := o.variable
			if owner == nil {
				owner = versions[0].Func.Params[slices.Index(f.restricted, o)]
			}
			o.contents = f.addGhost(owner, o.name, bytesType)
			f.separate[class] = o
		}
	}
}

func (f *Frame) joinTargets(version Version, fn *ir.Func, s ir.Stmt) {
	flows := func(pointer *ir.Expr, to any) {
		if isPointer(pointer) {
			f.targets.join(f.targetOf(pointer), to)
		}
	}
	s.Walk(func(e *ir.Expr) {
		if e.Op == ir.OpConvert && !isPointer(e) { // unknown code can make a pointer of the number again
			flows(e.Args[0], theHeap)
		}
	})
	switch {
	case s.Kind == ir.Assign && isPointer(s.Src):
		flows(s.Dst, f.targetOf(s.Src))
	case s.Kind == ir.New:
		flows(s.Dst, theHeap)
	case s.Kind == ir.Free:
		flows(s.Src, theHeap)
	case s.Kind == ir.Return && fn != version.Func:
		flows(s.Src, fn)
	case s.Kind != ir.Call:
	case s.Src.Callee.Opaque == "" && slices.Contains(version.Inlined, version.Prog.Funcs[s.Src.Callee.Index]):
		callee := version.Prog.Funcs[s.Src.Callee.Index]
		for i, v := range callee.Params {
			if isPointer(v.Ref) {
				flows(s.Src.Args[i], f.targetOf(v.Ref))
			}
		}
		flows(s.Dst, callee)
	case TouchesOnlyArguments(s.Src.Callee) && libc.Lookup(s.Src.Callee.Name).Result == libc.IntoFirst:
		flows(s.Dst, f.targetOf(s.Src.Args[0]))
	case TouchesOnlyArguments(s.Src.Callee):
		flows(s.Dst, theHeap)
	default:
		for _, arg := range s.Src.Args {
			flows(arg, theHeap)
		}
		flows(s.Dst, theHeap)
	}
}
