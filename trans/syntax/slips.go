package syntax

import (
	"fmt"
	"slices"
)

// The hints here turn the notations of papers and other tools into ours. Each is empty, or the end of a message.

// operatorHint is for an unknown name that is half of a temporal operator, or one without the space after it.
func operatorHint(name string, predicates []string) string {
	isPrefix := func(word string) bool {
		op, isOp := opNamed(word)
		return isOp && op.IsPrefix()
	}
	switch {
	case name == "A" || name == "E":
		return fmt.Sprintf("; write `%s[p U q]`, or an operator such as `%[1]sF p`", name)
	case len(name) == 1 && isPrefix("A"+name):
		return fmt.Sprintf("; write `A%s` for every path, or `E%[1]s` for some path", name)
	case len(name) > 2 && isPrefix(name[:2]) && (isPrefix(name[2:]) || slices.Contains(predicates, name[2:])):
		return fmt.Sprintf("; did you mean `%s %s`?", name[:2], name[2:])
	}
	return ""
}

// wordHint is for a word that stands where an operator, an action or a clause should.
func wordHint(word string) string {
	switch word {
	case "U", "W", "S":
		return fmt.Sprintf("; write `A[p %s q]` for every path, or `E[p %[1]s q]` for some path", word)
	case "until":
		return "; write `A[p U q]` for every path, or `E[p U q]` for some path"
	case "where", "when", "provided":
		return "; a rule's condition starts with `if`"
	}
	return ""
}
