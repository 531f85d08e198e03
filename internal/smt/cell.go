package smt

import "transcheck/ir"

// Memory has no types. A cell holds an integer, and the values of each type are numbered so that its zero is 0.

// cell returns the number of a value.
func (t *Terms) cell(v *Term) *Term {
	switch v.Sort {
	case Int:
		return v
	case Bool:
		return t.Ite(v, t.Int(1), t.Int(0))
	}
	number := t.Fun("number", Int, v)
	return t.Given(number, t.And(t.Eq(t.Fun("numbered", v.Sort, number), v), t.zeroFact(v.Sort)))
}

func (t *Terms) zeroFact(sort Sort) *Term {
	zero := t.literal(sort, t.Int(0).number)
	return t.And(t.Eq(t.Fun("number", Int, zero), t.Int(0)), t.Eq(t.Fun("numbered", sort, t.Int(0)), zero))
}

// valueOf returns the value of a type that has a number.
func (t *Terms) valueOf(of *ir.Type, number *Term) *Term {
	switch made := number.bare(); {
	case of.Kind == ir.Bool:
		return t.Truth(number)
	case !of.IsFloat():
		return number
	case made.applies("number") && made.args[0].Sort == SortOf(of):
		return made.args[0]
	}
	return t.Given(t.Fun("numbered", SortOf(of), number), t.zeroFact(SortOf(of)))
}

// Load returns the value of a type at an index of some cells.
func (t *Terms) Load(of *ir.Type, cells, index *Term) *Term {
	v := t.valueOf(of, t.Select(cells, index))
	if SortOf(of) == Int && (!hasRange(of) || t.erasesTypes) {
		return v
	}
	// Only the cells that nothing has stored to are assumed to be well typed. A store that faults may put
	// anything anywhere, and an assumption about what it left could hide that very fault.
	var facts []*Term
	for _, root := range t.roots(cells) {
		number := t.Select(root, index)
		if hasRange(of) {
			facts = append(facts, t.inRange(of, number))
		} else {
			facts = append(facts, t.Eq(t.cell(t.valueOf(of, number)), number))
		}
	}
	return t.Given(v, t.And(facts...))
}

// roots returns the arrays that stores and choices have made this one from.
func (t *Terms) roots(array *Term) []*Term {
	var roots []*Term
	seen := map[*Term]bool{}
	for work := []*Term{array}; len(work) > 0; {
		x := work[len(work)-1].bare()
		work = work[:len(work)-1]
		switch {
		case seen[x]:
		case x.is("store"):
			work = append(work, x.args[0])
		case x.is("ite"):
			work = append(work, x.args[1:]...)
		case x.is("select"):
			for _, memory := range t.roots(x.args[0]) {
				roots = append(roots, t.Select(memory, x.args[1]))
			}
		default:
			roots = append(roots, x)
		}
		seen[x] = true
	}
	return roots
}

// Index returns the place of an element among the cells of its array.
func (t *Terms) Index(subscripts ...*Term) *Term {
	index := subscripts[0]
	for _, next := range subscripts[1:] {
		index = t.pair(index, next)
	}
	return index
}
