package invariant

import (
	"slices"
	"strconv"
)

// Independent returns some facts without those that follow from the rest. Of two that follow from each other it keeps
// the earlier.
func Independent[Fact any](facts []Fact, follows func(fact Fact, others []Fact) bool) []Fact {
	for i := len(facts) - 1; i >= 0; i-- {
		others := slices.Concat(facts[:i], facts[i+1:])
		if follows(facts[i], others) {
			facts = others
		}
	}
	return facts
}

// Shortened returns equations that say the same as the forms of a hull, each solved for the same variable, but with an
// earlier one's variable in place of its value where that is shorter.
func Shortened(forms []Form) []Form {
	for i := range forms {
		for _, earlier := range forms[:i] {
			for _, sign := range [...]int64{1, -1} {
				if f := forms[i].Plus(sign, earlier); f.Valid() && len(f.Terms) < len(forms[i].Terms) {
					forms[i] = f
				}
			}
		}
	}
	return forms
}

// Equation returns the text of f == 0, solved for its last variable.
func Equation(f Form, name func(Coordinate) string) string {
	left, right := Solved(f)
	var sum string
	for _, term := range slices.Backward(right.Terms) {
		sum = Plus(sum, term.Coef, name(term.Atom))
	}
	return Plus("", left.Coef, name(left.Atom)) + " == " + Plus(sum, right.Const, "")
}

// Plus appends a multiple of name to a sum; without a name, a constant.
func Plus(sum string, factor int64, name string) string {
	size := strconv.FormatInt(max(factor, -factor), 10)
	switch {
	case factor == 0 && (sum != "" || name != ""):
		return sum
	case name != "" && size == "1":
		size = name
	case name != "":
		size += " * " + name
	}
	switch {
	case sum == "" && factor < 0:
		return "-" + size
	case sum == "":
		return size
	case factor < 0:
		return sum + " - " + size
	}
	return sum + " + " + size
}
