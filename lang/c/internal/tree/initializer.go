package tree

import (
	"maps"
	"slices"

	"modernc.org/cc/v4"

	"transcheck/internal/csyntax"
)

// This file reads initializers (C11 6.7.9): braces, designators, braces that are left out, and later values that
// replace earlier ones.

// maxRange bounds the elements that a designator `[a ... b]` may set.
const maxRange = 1 << 20

// An initial is what an initializer has said so far of an object or a part of one.
type initial struct {
	typ    *Type
	member *Member // if it is one
	value  *Expr   // of all of it, or nil
	parts  map[int64]*initial
	braced bool // it has had braces of its own
}

// A cursor is the next part of an array or a record that an initializer sets.
type cursor struct {
	*initial
	next int64
}

// An initializing is the state of reading one initializer.
type initializing struct {
	*converter
	whole *Expr
}

// initialize sets the Initializer and Init of an object, and the count of an array that has none.
func (c *converter) initialize(o *Object, n *cc.Initializer) {
	in, mark := initializing{c, &Expr{Kind: Unknown}}, c.begin()
	root := &initial{typ: o.Type}
	if n.Case == cc.InitializerExpr {
		in.assign(root, c.expr(n.AssignmentExpression))
	} else {
		in.braces(root, n)
	}
	c.depth--
	c.coverExpr(in.whole, mark)
	if t := o.Type; t.Kind == ArrayType && t.Count < 0 && t.Extent == nil {
		o.Type = &Type{Kind: ArrayType, Elem: t.Elem, Count: root.count()}
	}
	o.Initializer, o.Init = in.whole, nil
	in.whole.Type = o.Type
	in.flatten(o, root, Element{}, false)
}

// count returns the number of elements up to the last that is set.
func (node *initial) count() (count int64) {
	for i := range node.parts {
		count = max(count, i+1)
	}
	return count
}

// has reports whether an array or a record has a part with that number.
func (node *initial) has(i int64) bool {
	if node.typ.Kind == RecordType {
		return i < int64(len(node.typ.Record.Members))
	}
	return node.typ.Count < 0 || i < node.typ.Count // a scalar's Count is 0
}

func (node *initial) isAggregate() bool {
	return node.typ.Kind == ArrayType || node.typ.Kind == RecordType
}

func (node *initial) isUnion() bool { return node.typ.Kind == RecordType && node.typ.Record.Union }

// part returns an element or a member. As in gcc, setting one forgets a value of the whole.
func (node *initial) part(i int64) *initial {
	node.value = nil
	if found := node.parts[i]; found != nil {
		return found
	}
	if node.parts == nil || node.isUnion() {
		node.parts = map[int64]*initial{}
	}
	made := &initial{typ: node.typ.Elem}
	if node.typ.Kind == RecordType {
		made.member = node.typ.Record.Members[i]
		made.typ = made.member.Type
	}
	node.parts[i] = made
	return made
}

// advance returns the next part that takes a value, leaving those aggregates that are full; nil if there is none.
func advance(stack *[]cursor) *initial {
	for {
		top := &(*stack)[len(*stack)-1]
		if !top.has(top.next) {
			if len(*stack) == 1 {
				return nil
			}
			*stack = (*stack)[:len(*stack)-1]
			continue
		}
		i := top.next
		top.next++
		if top.typ.Kind == RecordType {
			if m := top.typ.Record.Members[i]; m.BitField && m.Name == "" {
				continue
			}
			if top.isUnion() {
				top.next = int64(len(top.typ.Record.Members))
			}
		}
		return top.part(i)
	}
}

func (in initializing) braces(node *initial, n *cc.Initializer) {
	in.begin()
	defer func() { in.depth-- }()
	in.pass(n.Token)
	defer in.pass(n.Token2, n.Token3)
	node.value, node.parts = nil, nil
	node.braced = true
	stack := []cursor{{initial: node}}
	for l := n.InitializerList; l != nil; l = l.InitializerList {
		in.pass(l.Token)
		var repeat func()
		if l.Designation != nil {
			stack, repeat = in.designate(node, l.Designation)
		}
		if l.Initializer.Case == cc.InitializerExpr {
			in.place(&stack, in.expr(l.Initializer.AssignmentExpression), l == n.InitializerList && l.Designation == nil)
		} else if node.isAggregate() {
			in.braces(orExcess(advance(&stack)), l.Initializer)
		} else {
			in.braces(node, l.Initializer)
		}
		if repeat != nil {
			repeat()
		}
	}
}

// orExcess returns a part, or if there is none something in which to drop a value too many, as gcc does.
func orExcess(part *initial) *initial {
	if part == nil {
		return &initial{typ: TypeOf(csyntax.Int)}
	}
	return part
}

// place gives a value to the next part that it suits.
func (in initializing) place(stack *[]cursor, e *Expr, first bool) {
	if outer := (*stack)[0].initial; !outer.isAggregate() || first && isText(outer.typ, e) {
		if outer.typ.Kind == OtherType && !e.IsZero() {
			in.whole.Why = "it initialises what is " + outer.typ.Why
			in.whole.Kids = append(in.whole.Kids, e)
		} else if first {
			in.assign(outer, e)
			(*stack)[0].next = max(outer.typ.Count, outer.count())
		}
		return
	}
	for {
		part := orExcess(advance(stack))
		if !part.isAggregate() || isText(part.typ, e) || part.typ.Record != nil && part.typ.Record == e.Type.Record ||
			!part.has(0) {
			in.assign(part, e)
			return
		}
		*stack = append(*stack, cursor{initial: part})
	}
}

// isText reports whether e is a string that gives an array of type t its characters.
func isText(t *Type, e *Expr) bool {
	e = e.Bare()
	return t.Kind == ArrayType && t.Elem.IsInteger() && e.Type.Kind == ArrayType && (e.Kind == String || e.Kind == Unknown)
}

func (in initializing) assign(node *initial, e *Expr) {
	node.value, node.parts = nil, nil
	text := e.Bare()
	if !isText(node.typ, e) || text.Kind != String {
		if !node.isAggregate() || node.typ.Record != e.Type.Record {
			e = in.convertedTo(e, node.typ)
		}
		node.value = e
		in.whole.Kids = append(in.whole.Kids, e)
		in.whole.HasEffects = in.whole.HasEffects || e.HasEffects
		if node.typ.Kind == ArrayType {
			in.whole.Why = "an array is initialised by what has no model"
			node.part(max(text.Type.Count, 1) - 1)
		}
		return
	}
	for i, char := range []byte(text.Op + "\x00") {
		if node.has(int64(i)) {
			node.part(int64(i)).value = &Expr{Kind: Literal, Type: charType, Bits: uint64(int8(char)), Constant: true}
		}
	}
}

// designate returns the cursors that lead to a designated part. If a designator is a range, it also returns what
// copies the first element to the others once it is set.
func (in initializing) designate(node *initial, n *cc.Designation) (stack []cursor, repeat func()) {
	in.pass(cc.NodeTokens(n)...)
	stack = []cursor{{initial: node}}
	for l := n.DesignatorList; l != nil; l = l.DesignatorList {
		path, last := in.designated(stack[len(stack)-1].initial, l.Designator)
		if path == nil {
			in.whole.Why = "a designator has no model"
			return stack[:1], nil
		}
		if depth, first := len(stack)-1, path[0]; last > first {
			repeat = func() { in.repeat(&stack[depth], first, last) }
			if l.DesignatorList != nil {
				in.whole.Why = "a range of elements is initialised in part"
			}
		}
		for i, step := range path {
			stack[len(stack)-1].next = step
			if i+1 < len(path) || l.DesignatorList != nil {
				part := orExcess(advance(&stack))
				stack = append(stack, cursor{initial: part})
			}
		}
	}
	return stack, repeat
}

// designated returns the numbers of the parts that one designator goes through, and the end of a range; or nil.
func (in initializing) designated(node *initial, d *cc.Designator) (path []int64, last int64) {
	if d.ConstantExpression == nil {
		name := d.Token2.SrcStr()
		if d.Case == cc.DesignatorField2 {
			name = d.Token.SrcStr()
		}
		if node.typ.Kind == RecordType {
			for _, m := range node.typ.Record.find(name) {
				path = append(path, m.number)
			}
		}
		return path, -1
	}
	first, known := constantOf(in.unevaluated(d.ConstantExpression), d.ConstantExpression)
	last = first
	if d.ConstantExpression2 != nil && known {
		last, known = constantOf(in.unevaluated(d.ConstantExpression2), d.ConstantExpression2)
	}
	if !known || node.typ.Kind != ArrayType || first < 0 || !node.has(last) || last-first > maxRange {
		return nil, -1
	}
	// The tokens of a designator do not show the values of its enumerators.
	in.whole.Kids = append(in.whole.Kids, integer(first), integer(last))
	return []int64{first}, last
}

// repeat copies an element to those after it, up to last.
func (in initializing) repeat(array *cursor, first, last int64) {
	part := array.part(first)
	if in.whole.HasEffects || part.isAggregate() && part.value == nil && !part.braced {
		in.whole.Why = "a range of elements is initialised in part, or by what has effects"
	}
	for i := first + 1; i <= last; i++ {
		array.parts[i] = part.clone()
	}
	array.next = last + 1
}

func (node *initial) clone() *initial {
	made := *node
	made.parts = maps.Clone(node.parts)
	for i, part := range made.parts {
		made.parts[i] = part.clone()
	}
	return &made
}

// flatten appends the values within a part to the object's Init. hidden says that the part has no place of its own
// in the graph, so that only zero can be stored there.
func (in initializing) flatten(o *Object, node *initial, at Element, hidden bool) {
	hidden = hidden || node.member != nil && (node.member.BitField || node.member.Record.Why != "")
	if e := node.value; e != nil {
		at.Type, at.Value = node.typ, e
		if !hidden {
			o.Init = append(o.Init, at)
		} else if !e.IsZero() {
			in.whole.Why = "it initialises a union, a bit-field or a packed structure"
		}
		return
	}
	if node.typ.Kind == ArrayType && node.typ.Count < 0 && node.member != nil {
		in.whole.Why = "it initialises a flexible array member"
	}
	for _, i := range slices.Sorted(maps.Keys(node.parts)) {
		part := node.parts[i]
		inner := Element{Path: append(slices.Clip(at.Path), i), Offset: at.Offset}
		if part.member != nil {
			inner.Offset += part.member.Offset
		} else {
			size, _ := part.typ.Size()
			inner.Offset += i * size
		}
		in.flatten(o, part, inner, hidden)
	}
}
